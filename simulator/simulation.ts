import type { TimingRecord } from '../core/protocol/timing-record';
import type { Random } from '../lib/random';
import { SimulatedCluster, type ClusterOptions } from './cluster/simulated-cluster';
import type { Dispatcher } from './dispatch/dispatcher';
import { EventQueue } from './engine/event-queue';
import type { SimulatedCall } from './traffic/simulated-call';
import type { ResultSink, Traffic } from './traffic/traffic';

export interface SimulationParts extends Pick<
  ClusterOptions,
  'cluster' | 'functions' | 'keepAlive'
> {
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
      onFinished: (call, timing) => this.onFinished(call, timing),
    });
    this.dispatcher = parts.dispatcherFor(this.cluster);
    this.traffic = parts.trafficFor(this.cluster);
  }

  /** Runs until the last call is acknowledged. The sink gets the results in that order. */
  run(sink: ResultSink): Promise<void> {
    const { cluster, dispatcher, traffic } = this;
    // Drawn for every invoker, whatever uses them, so that later draws do not depend on the
    // dispatcher.
    const phases = cluster.invokers.map(() => this.parts.random.uniform());
    dispatcher.start(phases);
    cluster.startDisturbances(phases, () => dispatcher.onStatusChange());
    traffic.start((call) => dispatcher.submit(call), sink);
    return this.queue.run(() => traffic.isOver);
  }

  private onFinished(call: SimulatedCall, timing: TimingRecord): void {
    const result = this.cluster.resultOf(call, timing);
    this.queue.after(this.cluster.platform.ackMs, () => {
      this.traffic.onAcknowledged(call, result);
      return this.dispatcher.acknowledge(timing);
    });
  }
}
