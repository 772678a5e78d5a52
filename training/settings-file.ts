import { z } from 'zod';
import { InputError, parseInput } from '../lib/input-error';
import { readYamlFile, type YamlKind } from '../workloads/yaml-file';
import type { PaperPreset } from './paper/paper-trainer';
import type { RoundPreset } from './rounds/preset';

const SETTINGS_FILE: YamlKind = {
  noun: 'preset',
  fields: 'version and some of learningRate, hiddenUnits, validation and schedule',
  maxMb: 1,
};

/** docs/training.md describes each. */
const settingsSchema = z.strictObject({
  version: z.literal(1),
  learningRate: z.number().positive().max(1).optional(),
  hiddenUnits: z.array(z.int().min(1).max(512)).min(1).max(6).optional(),
  validation: z
    .strictObject({
      episodes: z.int().min(1).max(10_000).optional(),
      intervalRounds: z.int().min(1).optional(),
    })
    .optional(),
  schedule: z.enum(['single-workload', 'multi-workload']).optional(),
});

/** What a user changes of a preset. */
export type TrainingSettings = Omit<z.output<typeof settingsSchema>, 'version'>;

export async function readTrainingSettings(path: string): Promise<TrainingSettings> {
  const document = await readYamlFile(path, SETTINGS_FILE);
  if (!document) throw new InputError(`--settings: ${path} is not a file`);
  const { learningRate, hiddenUnits, validation, schedule } = parseInput(
    settingsSchema,
    document,
    path,
  );
  return { learningRate, hiddenUnits, validation, schedule };
}

export function roundPresetWith(preset: RoundPreset, settings: TrainingSettings): RoundPreset {
  if (settings.schedule) throw new InputError('--settings: a schedule needs --preset paper');
  const { validation: own } = preset;
  const { episodes = own.episodes, intervalRounds = own.intervalSteps } = settings.validation ?? {};
  const validation = { ...own, episodes, intervalSteps: intervalRounds };
  return { ...withNetwork(preset, settings), validation };
}

export function paperPresetWith(preset: PaperPreset, settings: TrainingSettings): PaperPreset {
  if (settings.validation) throw new InputError("--settings: the paper's preset has no validation");
  const isSingle = settings.schedule === 'single-workload';
  const episodesPerWorkload = isSingle ? Infinity : preset.episodesPerWorkload;
  return { ...withNetwork(preset, settings), episodesPerWorkload };
}

function withNetwork<Preset extends RoundPreset | PaperPreset>(
  preset: Preset,
  { learningRate = preset.ppo.learningRate, hiddenUnits }: TrainingSettings,
): Preset {
  const ppo = { ...preset.ppo, learningRate };
  return { ...preset, hiddenUnits: hiddenUnits ?? preset.hiddenUnits, ppo };
}
