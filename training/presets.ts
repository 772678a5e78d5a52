import { DEADLINE_FEATURES } from '../core/deadlines/deadline-features';
import { PAPER_FEATURES } from '../core/features/paper-features';
import { WHISKRANK_FEATURES } from '../core/features/whiskrank-features';
import type { DarlyPreset } from './dqn/darly-trainer';
import type { PaperPreset } from './paper/paper-trainer';
import type { RoundPreset } from './rounds/preset';

/** FaaSRank's section V-B, on its multi-workload schedule. */
export const PAPER_PRESET: PaperPreset = {
  name: 'paper',
  featureSet: PAPER_FEATURES,
  hiddenUnits: [32, 16],
  episodesPerWorkload: 50,
  // The paper names AdamW in PyTorch and no weight decay, so this is PyTorch's default.
  ppo: { epochs: 5, clip: 0.2, learningRate: 0.0002, weightDecay: 0.01 },
};

/** The length of a run, unless it is given. */
export const WHISKRANK_EPISODES = 9600;

export const WHISKRANK_PRESET: RoundPreset = {
  name: 'whiskrank',
  featureSet: WHISKRANK_FEATURES.name,
  hiddenUnits: [48, 24],
  holdEvery: 4,
  workloadsPerRound: 16,
  runsPerWorkload: 4,
  credit: { clusterShare: 0.85, horizon: 4 },
  epochs: 4,
  minibatches: 8,
  clip: 0.2,
  learningRate: 0.004,
  halvingRounds: 100,
  averagedRounds: 30,
  validationEpisodes: 200,
  validationRounds: 50,
};

export const OBJECTIVE_EPISODES = 4800;

/** Of `train --objective`, which adds the weights. */
export const OBJECTIVE_PRESET: RoundPreset = {
  ...WHISKRANK_PRESET,
  name: 'objective',
  featureSet: DEADLINE_FEATURES.name,
  hiddenUnits: [32, 16],
  holdEvery: 0,
  credit: { clusterShare: 0.5, horizon: 250 },
  averagedRounds: 10,
  validationEpisodes: 100,
  validationRounds: 15,
};

export const DARLY_EPISODES = 3500;

/** Darly's section 4.5, and its authors' schedule of exploration. */
export const DARLY_PRESET: DarlyPreset = {
  name: 'darly',
  hiddenUnits: [256, 128, 64],
  learningRate: 0.0025,
  discount: 0.99,
  batchSize: 32,
  replayCapacity: 1_000_000,
  targetInterval: 60,
  exploration: { least: 0.01, share: 0.21 },
  // The paper gives none of these.
  updateInterval: 12,
  averagedEpisodes: 200,
  validationEpisodes: 100,
  validationInterval: 250,
};
