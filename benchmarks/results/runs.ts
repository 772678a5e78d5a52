import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { PAPER_FEATURES } from '../../core/features/paper-features';
import { DEFAULT_EPISODES, WHISKRANK_PRESET } from '../../training/presets';
import type { RoundPreset } from '../../training/rounds/preset';
import { trainInRounds } from '../../training/rounds/train-in-rounds';
import { RunFolder } from '../../training/runner/run-folder';

const SEEDS = [1, 2, 3];
const ABLATION_EPISODES = 4800;
const PLAIN: RoundPreset = {
  ...WHISKRANK_PRESET,
  holdingOfFour: 0,
  startingRule: WHISKRANK_PRESET.startingRule?.slice(0, 1),
  validation: { ...WHISKRANK_PRESET.validation, intervalSteps: 1000 },
};

/** Each lacks one ingredient of the first. */
const ABLATIONS: readonly { label: string; preset: RoundPreset }[] = [
  { label: 'all ingredients', preset: { ...PLAIN, name: 'plain' } },
  {
    label: "the paper's inputs in place of ours",
    preset: {
      ...PLAIN,
      name: 'paper-inputs',
      featureSet: PAPER_FEATURES.name,
      startingRule: undefined,
    },
  },
  {
    label: 'random first weights in place of the written estimate',
    preset: { ...PLAIN, name: 'no-rule', startingRule: undefined },
  },
  {
    label: 'no variance reduction',
    preset: {
      ...PLAIN,
      name: 'raw-returns',
      workloadsPerRound: PLAIN.workloadsPerRound * PLAIN.runsPerWorkload,
      runsPerWorkload: 1,
      cost: { ...PLAIN.cost, clusterShare: 1 },
    },
  },
  {
    label: 'a linear score of our inputs',
    // A linear score has few weights, which must grow much larger than a network's for it to choose
    // as sharply.
    preset: {
      ...PLAIN,
      name: 'linear',
      hiddenUnits: [],
      ppo: { ...PLAIN.ppo, learningRate: 5 * PLAIN.ppo.learningRate },
    },
  },
];

export async function trainSeeds(folder: string, traces: string[]): Promise<string[]> {
  const models = [];
  for (const seed of SEEDS) {
    const run = { traces, seed, episodes: DEFAULT_EPISODES.whiskrank };
    models.push(await trainInto(folder, WHISKRANK_PRESET, run));
  }
  return models;
}

export async function trainAblations(
  folder: string,
  traces: string[],
): Promise<{ label: string; model: string }[]> {
  const ablations = [];
  for (const { label, preset } of ABLATIONS) {
    const run = { traces, seed: 1, episodes: ABLATION_EPISODES };
    ablations.push({ label, model: await trainInto(folder, preset, run) });
  }
  return ablations;
}

/**
 * Returns the model's path. A run that the folder already holds is only finished, so use a new
 * folder after a change to the code.
 */
async function trainInto(
  runsFolder: string,
  preset: RoundPreset,
  { traces, seed, episodes }: { traces: string[]; seed: number; episodes: number },
): Promise<string> {
  const directory = join(runsFolder, `${preset.name}-${seed}`);
  const run = {
    preset: JSON.stringify(preset),
    scenario: 'randomised',
    arrivals: traces.map((trace) => resolve(trace)).join(', '),
    seed,
  };
  const folder = new RunFolder(directory, run);
  folder.claim({ resume: existsSync(join(directory, 'checkpoint.json')) });
  const budget = { episodes, durationMs: Infinity };
  const processes = availableParallelism();
  const startedMs = performance.now();
  const choice = { trace: traces[0], otherTraces: traces.slice(1), seed };
  await trainInRounds({ preset, choice, folder, budget, processes });
  console.error(`${directory}: ${Math.round((performance.now() - startedMs) / 1000)} s`);
  return folder.modelPath;
}
