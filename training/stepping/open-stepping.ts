import { resolveKeeper } from '../../adapters/policies/resolve-policy';
import { printNotices } from '../../adapters/process/notices';
import type { KeeperDefinition } from '../../core/containers/keeper';
import type { SimulatedEnvironment } from '../../core/episodes/environment';
import type { FeatureSet } from '../../core/policies/feature-set';
import { featureSetNamed } from '../../core/registry/feature-sets';
import { clusterOf } from '../../evaluation/outcome';
import { InputError } from '../../lib/input-error';
import { openScenario } from '../../workloads/open-scenario';
import { openTraining, trainingEnvironment } from '../open-training';
import type { RewardName } from './rewards';

/** An episode's number picks its workload, so one seed serves all. */
const SEED = 1;
/** One for each short episode would take a quarter of its time. */
const REHEARSALS = 16;

export interface SteppingChoice {
  /** Without one, each episode has a new random cluster. */
  readonly scenario?: string;
  readonly trace?: string;
  readonly overrides?: readonly string[];
  readonly features: string;
  readonly reward: RewardName;
  readonly hold?: boolean;
  readonly containers: string;
}

/** What all the environments of one process share. */
export interface Stepping {
  readonly simulator: SimulatedEnvironment;
  readonly featureSet: FeatureSet;
  /** The most candidates that a decision can have. */
  readonly rows: number;
  readonly reward: RewardName;
  readonly holds: boolean;
  readonly keeper: KeeperDefinition | undefined;
}

export async function openStepping(choice: SteppingChoice): Promise<Stepping> {
  const { scenario, trace, overrides, reward, hold: holds = false } = choice;
  const featureSet = featureSetNamed(choice.features);
  const { maxCandidates = Infinity } = featureSet;
  const shared = { featureSet, reward, holds, keeper: await resolveKeeper(choice.containers) };
  if (scenario === undefined) {
    if (overrides) throw new InputError('--set needs --scenario');
    if (maxCandidates === Infinity) {
      throw new InputError(
        `${featureSet.name} has a row for every invoker, so it needs --scenario`,
      );
    }
    const { source, environment } = await openTraining({ trace, seed: SEED });
    printNotices(source);
    return { ...shared, simulator: environment, rows: maxCandidates };
  }
  const opened = await openScenario({ scenario, trace, overrides });
  if (opened.scenario.workflow) throw new InputError("a workflow's runs cannot be stepped");
  printNotices(opened.source);
  const rows = Math.min(maxCandidates, clusterOf(opened.scenario).invokers);
  const simulator = trainingEnvironment(opened.scenario, opened.source, SEED, REHEARSALS);
  return { ...shared, simulator, rows };
}
