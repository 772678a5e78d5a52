import type { CallResult } from '../core/episodes/call-result';
import type {
  ClusterUsage,
  EpisodeKey,
  Pause,
  SchedulerDefinition,
  SimulatedEnvironment,
} from '../core/episodes/environment';
import { DEFAULT_GUARD_RATIO, Guard } from '../core/scheduling/guard';
import type { Knowledge } from '../core/view/knowledge';
import { Reads } from '../core/view/reads';
import { Random } from '../lib/random';
import type { Scenario } from '../workloads/scenario';
import type { StreamedWorkload, Workload, WorkloadSource } from '../workloads/workload';
import { Episode } from './episode';
import { fpcSimulation } from './fpc-simulation';
import { rehearse } from './rehearsal';
import { ownResultsTo, withContext } from './traffic/context';
import type { ResultSink } from './traffic/traffic';

export function simulatedEnvironment(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
  rehearsals?: number,
): SimulatedEnvironment {
  return environmentOf(
    (index) => ({ scenario, workload: source.stream?.(seed, index) ?? source.draw(seed, index) }),
    seed,
    rehearsals,
  );
}

/** What every run of one workload shares. */
interface Setup {
  readonly scenario: Scenario;
  readonly workload: StreamedWorkload | Workload;
  readonly packageName: string;
  readonly rehearsal: Rehearsal;
}

interface Rehearsal {
  readonly index: number;
  /** As they were drawn, before they got their homes. */
  readonly functions: Workload['functions'];
  knowledge?: Promise<Knowledge>;
}

/**
 * A `packageName` from `draw` says that the actions' names are real, and so are their homes. With
 * `rehearsals`, the workloads take turns at so many, which are kept while the functions stay the same.
 */
export function environmentOf(
  draw: (workloadIndex: number) => Pick<Setup, 'scenario' | 'workload'> & { packageName?: string },
  seed: number,
  rehearsals = Infinity,
): SimulatedEnvironment {
  let last: { index: number; setup: Setup } | undefined;
  const kept = new Map<number, Rehearsal>();

  function rehearsalOf(index: number, { functions }: Setup['workload']): Rehearsal {
    const earlier = kept.get(index);
    const rehearsal = earlier?.functions === functions ? earlier : { index, functions };
    if (rehearsals < Infinity) kept.set(index, rehearsal);
    return rehearsal;
  }

  function setupOf(index: number): Setup {
    if (last?.index !== index) {
      const { scenario, workload, packageName } = draw(index);
      const rehearsal = rehearsalOf(index % rehearsals, workload);
      const setup = {
        scenario,
        rehearsal,
        workload: packageName ? workload : withNewHomes(workload, new Random(seed, 'homes', index)),
        packageName: packageName ?? `app${drawName(new Random(seed, 'names', rehearsal.index))}`,
      };
      last = { index, setup };
    }
    return last.setup;
  }

  async function open(
    definition: SchedulerDefinition,
    key: EpisodeKey,
    workload: StreamedWorkload,
  ): Promise<(sink: ResultSink, pause?: Pause) => Promise<ClusterUsage>> {
    const setup = setupOf(key.workload);
    const { scenario: cluster, packageName, rehearsal } = setup;
    const random = new Random(seed, 'cluster', key.workload);
    const ownRandom = new Random(seed, 'policy', key.workload, key.attempt);
    const options = { cluster, workload, random, packageName };
    if ('fpc' in definition)
      return (sink, pause) => fpcSimulation(options, definition.fpc, ownRandom).run(sink, pause);
    const { keeper } = definition;
    const policy = definition.create(ownRandom);
    // A model file runs as it would in service. A rule is a baseline and a network in training must
    // meet the results of its own choices, so neither is guarded.
    const guard =
      definition.model && !definition.isUnguarded ? new Guard(DEFAULT_GUARD_RATIO) : undefined;
    let knowledge: Knowledge | undefined;
    if (cluster.platform.startingProfiles && (keeper || policy.reads >= Reads.Profiles)) {
      knowledge = await (rehearsal.knowledge ??= rehearse(
        { ...cluster, functions: [...workload.functions] },
        packageName,
        new Random(seed, 'rehearsal', rehearsal.index),
      ));
    }
    return (sink, pause) =>
      new Episode({ ...options, policy, keeper, guard, knowledge }).stream(sink, pause);
  }

  const streamEpisode: SimulatedEnvironment['streamEpisode'] = async (
    definition,
    key,
    sink,
    pause,
  ) => {
    const { workload } = setupOf(key.workload);
    if (!('context' in workload && workload.context))
      return (await open(definition, key, workload))(sink, pause);
    const played = withContext(workload);
    return (await open(definition, key, played.workload))(ownResultsTo(sink, played), pause);
  };

  return {
    streamEpisode,
    async runEpisode(definition, key) {
      const results: CallResult[] = [];
      await streamEpisode(definition, key, (result) => results.push(result));
      return results;
    },
  };
}

/**
 * Gives each function a new home, so that an average over episodes is also one over which functions
 * happen to share an invoker under stock. A home is the hash of the
 * caller XOR that of the action, so each function needs a caller of its own: a part that all names
 * share would move them all together, and leave the same ones colliding.
 */
function withNewHomes(workload: Setup['workload'], random: Random): Setup['workload'] {
  const functions = workload.functions.map((spec) =>
    spec.caller === undefined ? { ...spec, caller: `guest-${drawName(random)}` } : spec,
  );
  return { ...workload, functions };
}

function drawName(random: Random): string {
  return random.index(2 ** 31).toString(36);
}
