import type { CallResult } from '../core/episodes/call-result';
import type { Environment } from '../core/episodes/environment';
import type { Knowledge } from '../core/view/knowledge';
import { Reads } from '../core/view/reads';
import { Random } from '../lib/random';
import { drawRandomised } from '../workloads/randomised';
import type { Scenario } from '../workloads/scenario';
import type { TraceWindow } from '../workloads/window-pool';
import type { Workload, WorkloadSource } from '../workloads/workload';
import { Episode, type EpisodeOptions } from './episode';
import { rehearse } from './rehearsal';
import { withContext } from './traffic/context';

export function simulatedEnvironment(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
): Environment {
  return environmentOf((index) => ({ scenario, workload: source.draw(seed, index) }), seed);
}

export function randomisedEnvironment(
  windows: readonly TraceWindow[],
  seed: number,
  draw = drawRandomised,
): Environment {
  return environmentOf((index) => draw(windows, new Random(seed, 'randomised', index)), seed);
}

/** What every run of one workload shares. */
interface Setup {
  readonly scenario: Scenario;
  readonly workload: Workload;
  readonly packageName: string;
  knowledge?: Promise<Knowledge>;
}

/** A `packageName` from `draw` says that the actions' names are real, and so are their homes. */
export function environmentOf(
  draw: (workloadIndex: number) => Pick<Setup, 'scenario' | 'workload'> & { packageName?: string },
  seed: number,
): Environment {
  let last: { index: number; setup: Setup } | undefined;

  function setupOf(index: number): Setup {
    if (last?.index !== index) {
      const { scenario, workload, packageName } = draw(index);
      const setup = {
        scenario,
        workload: packageName ? workload : withNewHomes(workload, new Random(seed, 'homes', index)),
        packageName: packageName ?? `app${drawName(new Random(seed, 'names', index))}`,
      };
      last = { index, setup };
    }
    return last.setup;
  }

  return {
    async runEpisode(definition, key) {
      const setup = setupOf(key.workload);
      const { scenario, workload, packageName } = setup;
      const policy = definition.create(new Random(seed, 'policy', key.workload, key.attempt));
      let knowledge: Knowledge | undefined;
      if (scenario.platform.startingProfiles && policy.reads >= Reads.Profiles) {
        const random = new Random(seed, 'rehearsal', key.workload);
        knowledge = await (setup.knowledge ??= rehearse(
          { ...scenario, functions: [...workload.functions] },
          packageName,
          random,
        ));
      }
      const random = new Random(seed, 'cluster', key.workload);
      const options = { cluster: scenario, workload, policy, random, packageName, knowledge };
      return workload.context ? runInContext(options) : new Episode(options).run();
    },
  };
}

/** Gives the results of the workload's own calls only. */
async function runInContext(
  options: EpisodeOptions & { workload: Workload },
): Promise<CallResult[]> {
  const { workload, shiftMs, ownIndexes } = withContext(options.workload);
  const results = await new Episode({ ...options, workload }).run();
  return results
    .filter(({ callId }) => ownIndexes[Number(callId)]! >= 0)
    .map((result) => ({ ...result, arrivedMs: result.arrivedMs - shiftMs }));
}

/**
 * Gives each function a new home, so that an average over episodes is also one over which functions
 * happen to share an invoker under stock. A home is the hash of the
 * caller XOR that of the action, so each function needs a caller of its own: a part that all names
 * share would move them all together, and leave the same ones colliding.
 */
function withNewHomes(workload: Workload, random: Random): Workload {
  const functions = workload.functions.map((spec) =>
    spec.caller === undefined ? { ...spec, caller: `guest-${drawName(random)}` } : spec,
  );
  return { ...workload, functions };
}

function drawName(random: Random): string {
  return random.index(2 ** 31).toString(36);
}
