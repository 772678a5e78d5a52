import type { CallResult } from '../core/episodes/call-result';
import type { Environment } from '../core/episodes/environment';
import { Reads } from '../core/policies/policy';
import { Random } from '../lib/random';
import type { Knowledge } from '../core/view/knowledge';
import { drawRandomised } from '../workloads/randomised';
import type { Scenario } from '../workloads/scenario';
import type { TraceWindow } from '../workloads/window-pool';
import type { Workload, WorkloadSource } from '../workloads/workload';
import { withContext } from './traffic/context';
import { rehearse } from './rehearsal';
import { Simulation, type SimulationOptions } from './simulation';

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
interface Setting {
  readonly scenario: Scenario;
  readonly workload: Workload;
  readonly packageName: string;
  knowledge?: Promise<Knowledge>;
}

/** A `packageName` from `draw` says that the actions' names are real, and so are their homes. */
export function environmentOf(
  draw: (
    workloadIndex: number,
  ) => Pick<Setting, 'scenario' | 'workload'> & { packageName?: string },
  seed: number,
): Environment {
  let last: { index: number; setting: Setting } | undefined;

  function settingOf(index: number): Setting {
    if (last?.index !== index) {
      const { scenario, workload, packageName } = draw(index);
      const setting = {
        scenario,
        workload: packageName ? workload : withNewHomes(workload, new Random(seed, 'homes', index)),
        packageName: packageName ?? `app${drawName(new Random(seed, 'names', index))}`,
      };
      last = { index, setting };
    }
    return last.setting;
  }

  return {
    async runEpisode(definition, key) {
      const setting = settingOf(key.workload);
      const { scenario, workload, packageName } = setting;
      const policy = definition.create(new Random(seed, 'policy', key.workload, key.attempt));
      let knowledge: Knowledge | undefined;
      if (scenario.platform.startingProfiles && policy.reads >= Reads.Profiles) {
        const random = new Random(seed, 'rehearsal', key.workload);
        knowledge = await (setting.knowledge ??= rehearse(
          { ...scenario, functions: [...workload.functions] },
          packageName,
          random,
        ));
      }
      const random = new Random(seed, 'cluster', key.workload);
      const options = { cluster: scenario, workload, policy, random, packageName, knowledge };
      return workload.context ? runInContext(options) : new Simulation(options).run();
    },
  };
}

/** Gives the results of the workload's own calls only. */
async function runInContext(options: SimulationOptions): Promise<CallResult[]> {
  const { workload, shiftMs, ownIndexes } = withContext(options.workload);
  const results = await new Simulation({ ...options, workload }).run();
  return results
    .filter(({ callId }) => ownIndexes[Number(callId)]! >= 0)
    .map((result) => ({ ...result, arrivedMs: result.arrivedMs - shiftMs }));
}

/**
 * Makes an average over episodes one over the luck of hashing as well. A home is the hash of the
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
