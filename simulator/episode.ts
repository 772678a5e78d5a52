import type { KeeperDefinition } from '../core/containers/keeper';
import { Keeping } from '../core/containers/keeping';
import type { CallResult } from '../core/episodes/call-result';
import type { ClusterUsage, Pause } from '../core/episodes/environment';
import { Hashing } from '../core/policies/hashing';
import type { Policy } from '../core/policies/policy';
import { createScheduler } from '../core/registry/scheduler';
import type { Guard } from '../core/scheduling/guard';
import { ClusterView } from '../core/view/cluster-view';
import { restoreKnowledge, type Knowledge } from '../core/view/knowledge';
import { Reads } from '../core/view/reads';
import { startFromProfiles } from '../core/view/starting-profiles';
import type { Random } from '../lib/random';
import type { Scenario } from '../workloads/scenario';
import type { StreamedWorkload } from '../workloads/workload';
import { offlineProfiles } from './cluster/hardware';
import { PushController, type PushOptions } from './dispatch/push/controller';
import { StockFallback } from './dispatch/push/stock-fallback';
import { Simulation } from './simulation';
import { CallSource } from './traffic/call-source';
import { IndependentCalls } from './traffic/independent-calls';
import { actionNameOf } from './traffic/simulated-call';
import type { ResultSink } from './traffic/traffic';
import { WorkflowRuns } from './traffic/workflow-runs';

const DEFAULT_PACKAGE = 'app';

export interface EpisodeOptions extends Pick<PushOptions, 'onEvent'> {
  readonly cluster: Pick<Scenario, 'invokers' | 'platform' | 'workflow'>;
  readonly workload: StreamedWorkload;
  readonly policy: Policy;
  /** Without one, OpenWhisk's own rules keep the containers. */
  readonly keeper?: KeeperDefinition;
  /** While it has tripped, OpenWhisk's own algorithm places the calls. */
  readonly guard?: Guard;
  /** Decides the calls' times and the collectors' phases. The policy has randomness of its own. */
  readonly random: Random;
  /** Actions' homes follow from their names. */
  readonly packageName?: string;
  /** What the agent knows when the episode begins. */
  readonly knowledge?: Knowledge;
  /** Takes the place of `policy`'s scheduler. */
  readonly scheduler?: PushOptions['scheduler'];
}

/** A simulation in which WhiskRank's scheduler places the calls, with one policy. */
export class Episode {
  readonly view: ClusterView;
  private readonly simulation: Simulation;
  private readonly guard: Guard | undefined;

  constructor(options: EpisodeOptions) {
    const {
      cluster,
      workload,
      policy,
      guard,
      random,
      keeper,
      onEvent,
      packageName = DEFAULT_PACKAGE,
    } = options;
    const { workflow } = cluster;
    // The guard and a keeper take estimates of work under every policy, and so does keeping a
    // workflow's stages near their inputs.
    const reads = workflow || guard || keeper ? Reads.Work : policy.reads;
    this.guard = guard;
    this.view = startingView(options, reads);
    let controller: PushController;
    const keeping = keeper && new Keeping(this.view, (id, order) => controller.command(id, order));
    keeping?.use(keeper);
    keeping?.setInForce(true, 0);
    // No invoker fails between an answer and its use, so the runners-up are not needed.
    const deciding = { maxRanked: 1, guard, keeping, standingMs: cluster.platform.standingMs };
    const { scheduler, workflows } = createScheduler(this.view, policy, deciding);
    const setting = { packageName, invokers: cluster.invokers, random };
    this.simulation = new Simulation({
      cluster,
      random,
      // A kept pool ends its containers' lives itself.
      idleLifetimeMs: keeper && Infinity,
      functions: workload.functions,
      warmUpMs: workload.warmUpMs,
      dispatcherFor: (simulated) =>
        (controller = new PushController(simulated, {
          scheduler: options.scheduler ?? scheduler,
          fallback: new StockFallback(simulated, this.view.invokers),
          sendsSamples: reads >= Reads.Samples,
          // OpenWhisk's own rule stands for a controller without the plugin, which a keeper needs.
          pluginMs: policy instanceof Hashing && !keeper ? 0 : cluster.platform.pluginMs,
          answersStand: policy.answersStand,
          keeper,
          onEvent,
        })),
      trafficFor(simulated) {
        const { queue } = simulated;
        if (!workflow) return new IndependentCalls(new CallSource(workload, setting), queue);
        const isSameNode = (a: number, b: number): boolean => simulated.isSameNode(a, b);
        return new WorkflowRuns({ ...setting, workflow, workload, queue, workflows, isSameNode });
      },
    });
  }

  /** Gives one result for each call, in order of completion. */
  async run(): Promise<CallResult[]> {
    const results: CallResult[] = [];
    await this.stream((result) => results.push(result));
    return results;
  }

  /** Like `run`, but keeps no result. */
  async stream(sink: ResultSink, pause?: Pause): Promise<ClusterUsage> {
    const usage = await this.simulation.run(sink, pause);
    return this.guard ? { ...usage, guardTrips: this.guard.trips } : usage;
  }
}

/** What the agent knows before the first event. */
function startingView(options: EpisodeOptions, reads: Reads): ClusterView {
  const { cluster, workload, knowledge, packageName = DEFAULT_PACKAGE } = options;
  const view = new ClusterView({ reads });
  startFromProfiles(view, offlineProfiles(workload.functions, cluster.invokers, packageName));
  if (knowledge) restoreKnowledge(view, knowledge);
  // A rehearsal or a profile measured each stage as one call, so its times are of the whole work.
  for (const spec of cluster.workflow ? workload.functions : []) {
    view.demands.of(actionNameOf(spec, packageName)).setWidth(1);
  }
  // Preferences hold under every policy, so one that gets no samples is still told of the machines.
  if (reads < Reads.Samples) {
    const invokers = cluster.invokers.flatMap((spec) => Array<typeof spec>(spec.count).fill(spec));
    invokers.forEach(
      ({ collector, machine }, id) => collector && view.invokers.describe(id, machine),
    );
  }
  return view;
}
