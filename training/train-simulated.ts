import { refuseSharedFiles } from '../adapters/files/output-paths';
import { modelPathOf } from '../adapters/policies/resolve-policy';
import { printNotices } from '../adapters/process/notices';
import { InputError } from '../lib/input-error';
import { digestsOf } from '../workloads/workload-inputs';
import { describeObjective, parseObjective, type Objective } from './objective';
import { openTraining, type TrainingChoice } from './open-training';
import { PaperTrainer } from './paper/paper-trainer';
import { OBJECTIVE_PRESET, PAPER_PRESET, WHISKRANK_PRESET } from './presets';
import { fineTuningPreset } from './rounds/fine-tuning';
import type { RoundPreset } from './rounds/preset';
import { trainInRounds } from './rounds/train-in-rounds';
import type { TrainedModel } from './runner/algorithm';
import { RunFolder } from './runner/run-folder';
import { runTraining, type Budget, type TrainingRun } from './runner/runner';
import {
  paperPresetWith,
  readTrainingSettings,
  roundPresetWith,
  type TrainingSettings,
} from './settings-file';
import { openStartingModel, type StartingModel } from './starting-model';

export interface SimulatedOptions extends Omit<TrainingChoice, 'objective'> {
  readonly preset: string;
  readonly objective?: string;
  /** The model to start from. Without one, the preset's own first weights. */
  readonly model?: string;
  /** The path of a file that changes the preset. */
  readonly settings?: string;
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
  const isPaper = !objective && options.preset === PAPER_PRESET.name;
  const settings =
    options.settings === undefined ? undefined : await readTrainingSettings(options.settings);
  const start =
    options.model === undefined ? undefined : await openStartingModel(options.model, seed);
  const preset = isPaper
    ? paperPresetWith(PAPER_PRESET, settings ?? {})
    : roundPresetOf(objective, start, settings);
  const scenario = options.scenario ?? (isPaper ? 'paper' : undefined);
  const choice = { scenario, trace, otherTraces, seed, objective };
  const { scenarioName, source, environment } = await openTraining(choice);
  printNotices(source);
  const { description: arrivals, synthetic } = source;
  const run = {
    preset: preset.name,
    scenario: scenarioName,
    arrivals,
    seed,
    objective: objective && describeObjective(objective),
    start: start?.description,
    settings,
  };
  const folder = new RunFolder(options.out, run, await digestsOf(choice));
  // The first validation would replace the starting model, and --resume needs it.
  refuseSharedFiles([options.model && modelPathOf(options.model)], [folder.modelPath]);
  folder.claim(options);

  let model: TrainedModel;
  if ('episodesPerWorkload' in preset) {
    const trainer = await PaperTrainer.create(preset, environment, seed);
    model = await runTraining(trainer, budget, { folder, progressLabel: 'training' });
  } else {
    const firstParameters = start?.mlp.parameters;
    model = await trainInRounds({ preset, firstParameters, choice, folder, budget, processes });
  }
  const { episodes, keptEpisodes } = model;
  const lines = [`Simulated episodes: ${episodes}`, `Arrivals: ${arrivals}`];
  if (keptEpisodes === 0)
    lines.push('Kept: the weights of --model, since no later ones were surely as good');
  else if (keptEpisodes && keptEpisodes < episodes) {
    lines.push(`Kept: the weights after ${keptEpisodes} episodes, which validated best`);
  }
  return { model, folder, figures: { arrivals, synthetic, keptEpisodes }, lines };
}

function roundPresetOf(
  objective: Objective | undefined,
  start: StartingModel | undefined,
  settings: TrainingSettings = {},
): RoundPreset {
  if (start && settings.hiddenUnits) {
    throw new InputError('--settings: hiddenUnits does not go with --model, which has its layers');
  }
  const preset = objective ? { ...OBJECTIVE_PRESET, objective } : WHISKRANK_PRESET;
  return roundPresetWith(start ? fineTuningPreset(preset, start) : preset, settings);
}
