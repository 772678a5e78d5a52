import { NO_INVOKER, type CallResult } from '../core/episodes/call-result';
import type { ClusterUsage, Pause } from '../core/episodes/environment';
import type { TimingRecord } from '../core/protocol/timing-record';
import type { Awaitable } from '../lib/awaitable';
import type { Random } from '../lib/random';
import { SimulatedCluster, type ClusterOptions } from './cluster/simulated-cluster';
import type { Dispatcher } from './dispatch/dispatcher';
import { EventQueue } from './engine/event-queue';
import type { SimulatedCall } from './traffic/simulated-call';
import type { ResultSink, Traffic } from './traffic/traffic';

const PAUSE_INTERVAL_MS = 10_000;

export interface SimulationParts extends Pick<
  ClusterOptions,
  'cluster' | 'functions' | 'idleLifetimeMs'
> {
  /** Calls that arrive before this are played and not counted. */
  readonly warmUpMs?: number;
  /** Decides the collectors' phases and the disturbances. */
  readonly random: Random;
  readonly dispatcherFor: (cluster: SimulatedCluster) => Dispatcher;
  readonly trafficFor: (cluster: SimulatedCluster) => Traffic;
}

/**
 * Connects callers, a dispatcher and a cold cluster on one simulated clock. It knows no scheduler.
 */
export class Simulation {
  private readonly queue = new EventQueue();
  private readonly cluster: SimulatedCluster;
  private readonly dispatcher: Dispatcher;
  private readonly traffic: Traffic;

  constructor(private readonly parts: SimulationParts) {
    this.cluster = new SimulatedCluster({
      ...parts,
      queue: this.queue,
      warmUpMs: parts.warmUpMs ?? 0,
      onFailed: (call, invoker) => this.onFailed(call, invoker),
      onFinished: (call, timing) => this.onFinished(call, timing),
    });
    this.dispatcher = parts.dispatcherFor(this.cluster);
    this.traffic = parts.trafficFor(this.cluster);
  }

  /** Runs until the last call is acknowledged. The sink gets the results in that order. */
  async run(sink: ResultSink, pause?: Pause): Promise<ClusterUsage> {
    const { cluster, dispatcher, traffic, queue } = this;
    // Drawn for every invoker, whatever uses them, so that later draws do not depend on the
    // dispatcher.
    const phases = cluster.invokers.map(() => this.parts.random.uniform());
    dispatcher.start(phases);
    cluster.startDisturbances(phases, () => dispatcher.onStatusChange());
    traffic.start((call) => dispatcher.submit(call), afterWarmUp(sink, this.parts.warmUpMs));
    if (pause) queue.every(PAUSE_INTERVAL_MS, PAUSE_INTERVAL_MS, pause);
    await queue.run(() => traffic.isOver);
    return cluster.meter.usage();
  }

  private onFinished(call: SimulatedCall, timing: TimingRecord): void {
    const result = this.cluster.resultOf(call, timing.invoker, timing.initMs);
    this.queue.after(this.cluster.platform.ackMs, () => {
      this.traffic.onAcknowledged(call, result);
      return this.dispatcher.acknowledge(timing);
    });
  }

  private onFailed(call: SimulatedCall, invoker: number): Awaitable<void> {
    this.traffic.onAcknowledged(call, this.cluster.resultOf(call, invoker, 0));
    return invoker === NO_INVOKER ? undefined : this.dispatcher.giveUp(call.callId, invoker);
  }
}

/** Passes on the results that count, with their times from the end of the warm-up. */
function afterWarmUp(sink: ResultSink, warmUpMs = 0): ResultSink {
  if (warmUpMs === 0) return sink;
  // Each result is made for this sink alone, and changing it is much quicker than copying it.
  return (result: CallResult & { arrivedMs: number }) => {
    result.arrivedMs -= warmUpMs;
    if (result.arrivedMs >= 0) sink(result);
  };
}
