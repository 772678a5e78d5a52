import { modelOf } from '../../adapters/onnx/model-file';
import { withProgress } from '../../adapters/process/progress';
import { yielding } from '../../adapters/process/yielding';
import type { SimulatedEnvironment } from '../../core/episodes/environment';
import type { PolicyDefinition } from '../../core/policies/policy';
import { networkDefinition } from '../../core/registry/networks';
import { HEURISTICS } from '../../core/registry/policies';
import { comparePolicies } from '../../evaluation/comparison';
import { Random } from '../../lib/random';
import { simulatedEnvironment } from '../../simulator/simulated-environment';
import {
  buildPaperWorkload,
  TABLE_III,
  type PaperWorkload,
  type WorkloadTarget,
} from '../../workloads/paper-workloads';
import type { Scenario } from '../../workloads/scenario';
import type { TraceWindow } from '../../workloads/window-pool';
import type { Workload } from '../../workloads/workload';
import { PaperTrainer } from '../paper/paper-trainer';
import { PAPER_PRESET } from '../presets';
import { runTraining } from '../runner/runner';
import { BASELINES, LEARNED, REFERENCE } from './published';
import type { MeasuredWorkload, Measurements } from './report';
import type { Schedule } from './schedule';

export interface Setup {
  readonly scenario: Scenario;
  readonly windows: readonly TraceWindow[];
  readonly schedule: Schedule;
  readonly seed: number;
}

/** One network, trained on some workloads in turn and then measured on those same workloads. */
interface Experiment {
  readonly name: string;
  readonly workloads: readonly PaperWorkload[];
  readonly episodesPerWorkload: number;
}

/** FaaSRank's sections VI-C and VI-D: a network for SC, one for SA, and one for M1 to M10. */
export async function runExperiments(setup: Setup): Promise<Measurements> {
  const { scenario, windows, schedule, seed } = setup;
  const build = (target: WorkloadTarget): PaperWorkload =>
    buildPaperWorkload(target, scenario.functions, windows, seed);
  // All are built first, so that an unsuitable trace is refused before any training.
  const singles = TABLE_III.single.map((target): Experiment => ({
    name: target.name,
    workloads: [build(target)],
    episodesPerWorkload: schedule.singleEpisodes,
  }));
  const multi: Experiment = {
    name: 'M1-M10',
    workloads: TABLE_III.multi.map(build),
    episodesPerWorkload: schedule.episodesPerWorkload,
  };
  const single: MeasuredWorkload[] = [];
  for (const experiment of singles) single.push(...(await runExperiment(setup, experiment)));
  return { single, multi: await runExperiment(setup, multi) };
}

async function runExperiment(setup: Setup, experiment: Experiment): Promise<MeasuredWorkload[]> {
  const baselines = BASELINES.map((name) => HEURISTICS.find((known) => known.name === name)!);
  const policies = [...baselines, await trainNetwork(setup, experiment)];
  const plan = { policies, episodes: setup.schedule.repeats, reference: REFERENCE };
  const steps = experiment.workloads.length * policies.length * plan.episodes;
  const progress = { label: `measuring on ${experiment.name}`, steps, logged: true };
  return withProgress(progress, async (step) => {
    const measured: MeasuredWorkload[] = [];
    for (const built of experiment.workloads) {
      const environment = replaying(setup, `measuring ${built.target.name}`, () => built.workload);
      const comparison = await comparePolicies(environment, plan, () => ({ end: step }));
      measured.push({ ...built, comparison });
    }
    return measured;
  });
}

async function trainNetwork(setup: Setup, experiment: Experiment): Promise<PolicyDefinition> {
  const { name, workloads, episodesPerWorkload } = experiment;
  const trainer = await PaperTrainer.create(
    { ...PAPER_PRESET, episodesPerWorkload },
    replaying(setup, `training ${name}`, (index) => workloads[index]!.workload),
    setup.seed,
  );
  const budget = { episodes: workloads.length * episodesPerWorkload, durationMs: Infinity };
  const { onnx } = await runTraining(trainer, budget, { progressLabel: `training on ${name}` });
  // The paper's scheduler has no guard.
  return { ...networkDefinition(LEARNED, await modelOf(onnx), false), isUnguarded: true };
}

/**
 * The arrivals are fixed, and `purpose` seeds all else that is random: the run times, and the home
 * invokers under hashing. So no network is measured on the draws that it was trained on, and one
 * unlucky draw of homes cannot affect every workload.
 */
function replaying(
  { scenario, seed }: Setup,
  purpose: string,
  workloadAt: (index: number) => Workload,
): SimulatedEnvironment {
  const draw = (_seed: number, index: number): Workload => workloadAt(index);
  const source = { description: purpose, synthetic: false, draw };
  const purposeSeed = new Random(seed, purpose).index(2 ** 31);
  return yielding(simulatedEnvironment(scenario, source, purposeSeed));
}
