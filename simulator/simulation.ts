import type { CallResult, ClusterNode } from '../core/episodes/call-result';
import { TIMER, TIMER_INTERVAL_MS, type ClusterEvent } from '../core/protocol/events';
import { Reads, type Policy } from '../core/policies/policy';
import type { TimingRecord } from '../core/protocol/timing-record';
import { Random } from '../lib/random';
import { Scheduler } from '../core/scheduling/scheduler';
import { ClusterView } from '../core/view/cluster-view';
import { restoreKnowledge, type Knowledge } from '../core/view/knowledge';
import { startFromProfiles } from '../core/view/starting-profiles';
import type { InvokerSpec, Scenario } from '../workloads/scenario';
import type { Workload } from '../workloads/workload';
import { disturb } from './cluster/disturbances';
import { EventQueue, type Step } from './engine/event-queue';
import { energyJoulesOf, nodesOf, offlineProfiles } from './cluster/hardware';
import { SharedCpu } from './cluster/shared-cpu';
import { SharedHost } from './cluster/shared-host';
import { actionNameOf, CallSource, type SimulatedCall } from './traffic/simulated-call';
import { SimulatedCollector } from './dispatch/simulated-collector';
import { SimulatedController } from './dispatch/push-controller';
import { SimulatedInvoker, type Machine } from './cluster/simulated-invoker';
import { IndependentCalls, type Traffic } from './traffic/traffic';
import { WorkflowRuns } from './traffic/workflow-runs';

export interface SimulationOptions {
  readonly cluster: Pick<Scenario, 'invokers' | 'platform' | 'workflow'>;
  readonly workload: Workload;
  readonly policy: Policy;
  /** Decides the calls' times and the collectors' phases. The policy has randomness of its own. */
  readonly random: Random;
  /** Actions' homes follow from their names. */
  readonly packageName?: string;
  /** What the agent knows when the episode begins. */
  readonly knowledge?: Knowledge;
  /** Takes the place of `policy`'s scheduler. */
  readonly scheduler?: Pick<Scheduler, 'handle' | 'observe'>;
  /** Hears every event before the scheduler does. */
  readonly onEvent?: (event: ClusterEvent, atMs: number) => void;
}

/** One episode on a cold cluster, until its last call is acknowledged. */
export class Simulation {
  readonly view: ClusterView;
  private readonly queue = new EventQueue();
  private readonly invokers: SimulatedInvoker[];
  private readonly controller: SimulatedController;
  private readonly nodes: ClusterNode[];
  private readonly traffic: Traffic;
  private readonly reads: Reads;

  constructor(private readonly options: SimulationOptions) {
    const { cluster, workload, policy, packageName = 'app', knowledge, onEvent } = options;
    const { platform } = cluster;
    const { queue } = this;
    const onFinished = this.onFinished.bind(this);
    const concurrencyLimit = Math.max(...workload.functions.map((spec) => spec.concurrency ?? 1));
    const largestFunctionMb = Math.max(...workload.functions.map((spec) => spec.memoryMb));
    const settings = { ...platform, concurrencyLimit, largestFunctionMb };
    this.invokers = cluster.invokers
      .flatMap((group) => {
        const machine = machineOf(group, queue);
        return Array.from({ length: group.count }, () => ({ group, machine }));
      })
      .map(
        ({ group, machine }, id) =>
          new SimulatedInvoker(id, group, settings, queue, onFinished, machine),
      );
    this.nodes = nodesOf(cluster.invokers);
    // Keeping stages close takes estimates under every policy.
    this.reads = cluster.workflow ? Reads.Work : policy.reads;
    this.view = new ClusterView({ reads: this.reads });
    this.traffic = this.trafficOf(packageName);
    startFromProfiles(
      this.view,
      offlineProfiles(workload.functions, cluster.invokers, packageName),
    );
    if (knowledge) restoreKnowledge(this.view, knowledge);
    // A rehearsal or a profile is of a stage's whole work.
    for (const spec of cluster.workflow ? workload.functions : []) {
      this.view.demands.of(actionNameOf(spec, packageName)).setWidth(1);
    }
    // No invoker fails between an answer and its use, so the runners-up are not needed.
    const scheduler = options.scheduler ?? new Scheduler(this.view, policy, { maxRanked: 1 });
    this.controller = new SimulatedController(scheduler, this.invokers, platform, queue, onEvent);
  }

  /** Gives one result for each call, in order of completion. */
  async run(): Promise<CallResult[]> {
    this.controller.announceInvokers();
    for (const invoker of this.invokers) {
      // Drawn for every invoker, so that the draws do not depend on the policy.
      const phase = this.options.random.uniform();
      const { collector, machine, outsideLoad, loadLevels, outages, joinsAtMs } = invoker.hardware;
      if (collector && this.reads >= Reads.Samples) this.startCollector(invoker, phase);
      // Preferences hold under every policy.
      else if (collector) this.view.invokers.describe(invoker.id, machine);
      if (!outsideLoad && !loadLevels && !outages && joinsAtMs === 0) continue;
      const random = { load: new Random(phase, 'load'), outages: new Random(phase, 'outages') };
      disturb(invoker, this.queue, random, () => this.controller.announceInvokers());
    }
    this.repeat(TIMER_INTERVAL_MS, TIMER_INTERVAL_MS, () => this.controller.deliver(TIMER));
    const { results } = this.traffic;
    this.traffic.start((call) => this.controller.publish(call));
    await this.queue.run(() => results.length === this.options.workload.arrivals.length);
    return results;
  }

  private trafficOf(packageName: string): Traffic {
    const { cluster, workload, random } = this.options;
    const { queue, nodes } = this;
    if (!cluster.workflow) {
      return new IndependentCalls(new CallSource(workload, packageName, random), queue);
    }
    return new WorkflowRuns({
      ...{ workflow: cluster.workflow, workload, packageName, random, queue },
      workflows: this.view.workflows,
      isSameNode: (a, b) => (nodes[a] ?? a) === (nodes[b] ?? b),
    });
  }

  private startCollector(invoker: SimulatedInvoker, phase: number): void {
    const { sampleIntervalMs, sampleDelayMs } = this.options.cluster.platform;
    const collector = new SimulatedCollector(invoker);
    this.controller.inform(collector.sample(sampleIntervalMs));
    this.repeat(phase * sampleIntervalMs, sampleIntervalMs, () => {
      const sample = collector.sample(sampleIntervalMs);
      this.queue.after(sampleDelayMs, () => this.controller.inform(sample));
    });
  }

  private repeat(firstInMs: number, intervalMs: number, step: Step): void {
    const tick: Step = () => {
      this.queue.after(intervalMs, tick);
      return step();
    };
    this.queue.after(firstInMs, tick);
  }

  private onFinished(call: SimulatedCall, timing: TimingRecord): void {
    const { ackMs, timingRecords } = this.options.cluster.platform;
    const result = {
      callId: call.callId,
      functionName: call.spec.name,
      arrivedMs: call.arrivedMs,
      fctMs: this.queue.nowMs - call.arrivedMs,
      heldMs: call.heldMs,
      cold: timing.initMs > 0,
      initMs: timing.initMs,
      invoker: timing.invoker,
      deadlineMs: call.deadlineMs,
      energyJoules: energyJoulesOf(call, this.invokers[timing.invoker]!.hardware),
      node: this.nodes[timing.invoker],
      causedDelayMs: call.causedDelayMs,
    };
    this.queue.after(ackMs, () => {
      if (timingRecords) this.controller.inform(timing);
      this.traffic.onAcknowledged(call, result);
      return this.controller.acknowledge(call.callId, timing.invoker);
    });
  }
}

function machineOf(
  { sharedHostCores, speed }: InvokerSpec,
  queue: EventQueue,
): Machine | undefined {
  if (sharedHostCores === undefined) return undefined;
  const host = new SharedHost(sharedHostCores);
  return { host, docker: new SharedCpu(queue, host.cores, speed, host, false) };
}
