import type { CallResult, ClusterNode } from '../../core/episodes/call-result';
import { StockKeepAlive, type KeepAliveRule } from '../../core/openwhisk/container-pool';
import type { TimingRecord } from '../../core/protocol/timing-record';
import { Random } from '../../lib/random';
import type { InvokerSpec, Platform, Scenario } from '../../workloads/scenario';
import type { FunctionSpec } from '../../workloads/workload';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedCall } from '../traffic/simulated-call';
import { disturb } from './disturbances';
import { energyJoulesOf, nodesOf } from './hardware';
import { SharedCpu } from './shared-cpu';
import { SharedHost } from './shared-host';
import { SimulatedInvoker, type Machine } from './simulated-invoker';

export interface ClusterOptions {
  readonly cluster: Pick<Scenario, 'invokers' | 'platform'>;
  readonly functions: readonly FunctionSpec[];
  readonly queue: EventQueue;
  /**
   * Gives each invoker its rule. By default that is OpenWhisk's own, with the scenario's timeout.
   */
  readonly keepAlive?: (invokerId: number) => KeepAliveRule;
  readonly onFinished: (call: SimulatedCall, timing: TimingRecord) => void;
}

/** The invokers and their machines. It does not know what dispatches calls to them. */
export class SimulatedCluster {
  readonly invokers: readonly SimulatedInvoker[];
  readonly platform: Platform;
  readonly functions: readonly FunctionSpec[];
  readonly queue: EventQueue;
  private readonly nodes: readonly ClusterNode[];

  constructor({ cluster, functions, queue, keepAlive, onFinished }: ClusterOptions) {
    const { platform } = cluster;
    this.platform = platform;
    this.functions = functions;
    this.queue = queue;
    this.nodes = nodesOf(cluster.invokers);
    const stock = new StockKeepAlive(platform.pauseGraceMs + platform.idleTimeoutMs);
    const largestFunctionMb = Math.max(...functions.map(({ memoryMb }) => memoryMb));
    this.invokers = cluster.invokers
      .flatMap((hardware) => {
        const machine = machineOf(hardware, queue);
        return Array.from({ length: hardware.count }, () => ({ hardware, machine }));
      })
      .map(({ hardware, machine }, id) => {
        // The simulator lets no call fail, so stem cells leave room for the largest function.
        const spareMb = Math.max(0, hardware.memoryMb - largestFunctionMb);
        const poolMb = hardware.memoryMb - Math.min(spareMb, platform.stemCellMb);
        return new SimulatedInvoker({
          id,
          hardware,
          machine,
          platform,
          queue,
          poolMb,
          keepAlive: keepAlive?.(id) ?? stock,
          onFinished,
        });
      });
  }

  /**
   * Starts outside load and outages. Each invoker's come from its own seed, so every policy meets
   * the same.
   */
  startDisturbances(seeds: readonly number[], onStatusChange: () => void): void {
    for (const invoker of this.invokers) {
      const { outsideLoad, loadLevels, outages, joinsAtMs } = invoker.hardware;
      if (!outsideLoad && !loadLevels && !outages && joinsAtMs === 0) continue;
      const seed = seeds[invoker.id]!;
      const random = { load: new Random(seed, 'load'), outages: new Random(seed, 'outages') };
      disturb(invoker, this.queue, random, onStatusChange);
    }
  }

  isSameNode(a: number, b: number): boolean {
    return (this.nodes[a] ?? a) === (this.nodes[b] ?? b);
  }

  /** For a call that ends now. */
  resultOf(call: SimulatedCall, { invoker, initMs }: TimingRecord): CallResult {
    return {
      callId: call.callId,
      functionName: call.spec.name,
      arrivedMs: call.arrivedMs,
      fctMs: this.queue.nowMs - call.arrivedMs,
      heldMs: call.heldMs,
      cold: initMs > 0,
      initMs,
      invoker,
      deadlineMs: call.deadlineMs,
      energyJoules: energyJoulesOf(call, this.invokers[invoker]!.hardware),
      node: this.nodes[invoker],
      causedDelayMs: call.causedDelayMs,
    };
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
