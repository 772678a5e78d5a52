import { printNotices } from '../adapters/process/notices';
import { digestsOf } from '../workloads/workload-inputs';
import { describeObjective, parseObjective } from './objective';
import { openTraining, type TrainingChoice } from './open-training';
import { PaperTrainer } from './paper/paper-trainer';
import { OBJECTIVE_PRESET, PAPER_PRESET, WHISKRANK_PRESET } from './presets';
import { trainInRounds } from './rounds/train-in-rounds';
import type { TrainedModel } from './runner/algorithm';
import { RunFolder } from './runner/run-folder';
import { runTraining, type Budget, type TrainingRun } from './runner/runner';

export interface SimulatedOptions extends Omit<TrainingChoice, 'objective'> {
  readonly preset: string;
  readonly objective?: string;
  readonly processes: number;
  readonly out: string;
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

/** Trains a placement network in the simulator, with the default, objective or paper's preset. */
export async function trainSimulated(
  options: SimulatedOptions,
  budget: Budget,
): Promise<TrainingRun> {
  const { seed, trace, otherTraces, processes } = options;
  const objective = options.objective === undefined ? undefined : parseObjective(options.objective);
  const presetName = objective ? OBJECTIVE_PRESET.name : options.preset;
  const isPaper = presetName === PAPER_PRESET.name;
  const scenario = options.scenario ?? (isPaper ? 'paper' : undefined);
  const choice = { scenario, trace, otherTraces, seed, objective };
  const { scenarioName, source, environment } = await openTraining(choice);
  printNotices(source);
  const { description: arrivals, synthetic } = source;
  const run = {
    preset: presetName,
    scenario: scenarioName,
    arrivals,
    seed,
    objective: objective && describeObjective(objective),
  };
  const folder = new RunFolder(options.out, run, await digestsOf(choice));
  folder.claim(options);

  let model: TrainedModel;
  if (isPaper) {
    const trainer = await PaperTrainer.create(PAPER_PRESET, environment, seed);
    model = await runTraining(trainer, budget, { folder, progressLabel: 'training' });
  } else {
    const preset = objective ? { ...OBJECTIVE_PRESET, objective } : WHISKRANK_PRESET;
    model = await trainInRounds({ preset, choice, folder, budget, processes });
  }
  const lines = [`Simulated episodes: ${model.episodes}`, `Arrivals: ${arrivals}`];
  return { model, folder, figures: { arrivals, synthetic }, lines };
}
