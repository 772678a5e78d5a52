import {
  chargedFctMs,
  NO_INVOKER,
  type CallResult,
  type ClusterNode,
  type Failure,
} from '../../core/episodes/call-result';
import type { TimingRecord } from '../../core/protocol/timing-record';
import type { Awaitable } from '../../lib/awaitable';
import { sum } from '../../lib/statistics';
import type { InvokerSpec, Platform, Scenario } from '../../workloads/scenario';
import type { FunctionSpec } from '../../workloads/workload';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedCall } from '../traffic/simulated-call';
import { ContainerCensus } from './container-census';
import { disturb } from './disturbances';
import { energyJoulesOf, nodesOf } from './hardware';
import { SharedCpu } from './shared-cpu';
import { SharedHost } from './shared-host';
import { SimulatedInvoker, type Machine } from './simulated-invoker';
import { UsageMeter } from './usage-meter';

/** OpenWhisk's standard time limit, and what its controller adds before it gives a call up. */
const STANDARD_TIMEOUT_MS = 60_000;
const GIVE_UP_FACTOR = 2;
const GIVE_UP_ADDON_MS = 60_000;

export interface ClusterOptions {
  readonly cluster: Pick<Scenario, 'invokers' | 'platform'>;
  readonly functions: readonly FunctionSpec[];
  readonly queue: EventQueue;
  /** Its usage is counted from then on. */
  readonly warmUpMs: number;
  /** How long a container may stay idle. By default, the scenario's pause grace and timeout. */
  readonly idleLifetimeMs?: number;
  readonly onFinished: (call: SimulatedCall, timing: TimingRecord) => void;
  /** For a call that ends with no word from an invoker. Its `failure` says how. */
  readonly onFailed: (call: SimulatedCall, invoker: number) => Awaitable<void>;
}

/** The invokers and their machines. It does not know what dispatches calls to them. */
export class SimulatedCluster {
  readonly invokers: readonly SimulatedInvoker[];
  readonly platform: Platform;
  readonly functions: readonly FunctionSpec[];
  readonly largestFunctionMb: number;
  readonly queue: EventQueue;
  readonly census = new ContainerCensus();
  readonly meter: UsageMeter;
  private readonly nodes: readonly ClusterNode[];
  private readonly onFailed: ClusterOptions['onFailed'];

  constructor(options: ClusterOptions) {
    const { cluster, functions, queue, warmUpMs, onFinished } = options;
    const { platform } = cluster;
    this.platform = platform;
    this.functions = functions;
    this.largestFunctionMb = Math.max(...functions.map(({ memoryMb }) => memoryMb));
    this.queue = queue;
    this.nodes = nodesOf(cluster.invokers);
    this.onFailed = options.onFailed;
    const memoryMb = sum(cluster.invokers.map((group) => group.count * group.memoryMb));
    this.meter = new UsageMeter(queue, warmUpMs, memoryMb);
    const { idleLifetimeMs = platform.pauseGraceMs + platform.idleTimeoutMs } = options;
    const { census, meter } = this;
    const onLost = (call: SimulatedCall, invoker: number): void => this.onLost(call, invoker);
    const shared = { platform, queue, idleLifetimeMs, census, meter, onFinished, onLost };
    this.invokers = cluster.invokers
      .flatMap((hardware) => {
        const machine = machineOf(hardware, queue);
        return Array.from({ length: hardware.count }, () => ({ hardware, machine }));
      })
      .map((own, id) => new SimulatedInvoker({ ...shared, ...own, id }));
  }

  /**
   * Starts outside load, outages and restarts. Each invoker's come from its own seed, so every policy
   * meets the same.
   */
  startDisturbances(seeds: readonly number[], onStatusChange: () => void): void {
    for (const invoker of this.invokers) disturb(invoker, seeds[invoker.id]!, onStatusChange);
  }

  /** Ends a call that has reached no invoker. */
  fail(call: SimulatedCall, failure: Failure): void {
    call.failure = failure;
    this.queue.after(0, () => this.onFailed(call, NO_INVOKER));
  }

  isSameNode(a: number, b: number): boolean {
    return (this.nodes[a] ?? a) === (this.nodes[b] ?? b);
  }

  /** For a call that ends now. */
  resultOf(call: SimulatedCall, invoker: number, initMs: number): CallResult {
    const { failure, warmRunMs } = call;
    const elapsedMs = this.queue.nowMs - call.arrivedMs;
    // A call that failed is charged as on the first invoker, so that failing saves no energy.
    const { hardware } = this.invokers[Math.max(0, invoker)]!;
    return {
      callId: call.callId,
      functionName: call.spec.name,
      arrivedMs: call.arrivedMs,
      fctMs: failure ? chargedFctMs(elapsedMs, warmRunMs) : elapsedMs,
      warmRunMs,
      failure,
      isActionError: !failure && call.destroysContainer,
      heldMs: call.heldMs,
      cold: call.coldCause !== undefined,
      coldCause: call.coldCause,
      initMs,
      invoker,
      deadlineMs: call.deadlineMs,
      energyJoules: energyJoulesOf(call, hardware),
      node: this.nodes[invoker],
      causedDelayMs: call.causedDelayMs,
    };
  }

  private onLost(call: SimulatedCall, invoker: number): void {
    const limitMs = Math.max(STANDARD_TIMEOUT_MS, call.spec.timeoutMs ?? 0);
    const givenUpMs = call.arrivedMs + call.heldMs + GIVE_UP_FACTOR * limitMs + GIVE_UP_ADDON_MS;
    call.failure = 'lost';
    this.queue.at(Math.max(this.queue.nowMs, givenUpMs), () => this.onFailed(call, invoker));
  }
}

function machineOf(
  { sharedHostCores, speed }: InvokerSpec,
  queue: EventQueue,
): Machine | undefined {
  if (sharedHostCores === undefined) return undefined;
  const host = new SharedHost(sharedHostCores);
  return { host, dockerCpu: new SharedCpu(queue, host.cores, speed, host, false) };
}
