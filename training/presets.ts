import { DEADLINE_FEATURES } from '../core/deadlines/deadline-features';
import { PAPER_FEATURES } from '../core/features/paper-features';
import { WHISKRANK_FEATURES } from '../core/features/whiskrank-features';
import type { DarlyPreset } from './dqn/darly-trainer';
import type { PaperPreset } from './paper/paper-trainer';
import type { PpoSettings } from './ppo/ppo';
import type { RoundPreset } from './rounds/preset';

/** The length of each kind of run, unless the user gives one. */
export const DEFAULT_EPISODES = {
  whiskrank: 5120,
  objective: 4800,
  paper: 1000,
  darly: 3500,
  live: 100,
};

/** FaaSRank's section V-B, on its multi-workload schedule. */
export const PAPER_PRESET: PaperPreset = {
  name: 'paper',
  featureSet: PAPER_FEATURES,
  hiddenUnits: [32, 16],
  episodesPerWorkload: 50,
  // The paper names AdamW in PyTorch and no weight decay, so this is PyTorch's default.
  ppo: { epochs: 5, clip: 0.2, learningRate: 0.0002, weightDecay: 0.01 },
};

export const WHISKRANK_PRESET: RoundPreset = {
  name: 'whiskrank',
  featureSet: WHISKRANK_FEATURES.name,
  hiddenUnits: [48, 24],
  holdingOfFour: 2,
  startingRule: [{ ahead_regret: -4 }, { hold_advantage: 3 }],
  hunt: { intervalSteps: 10, workloads: 32, replaysPerRound: 2, tolerance: 0.03 },
  workloadsPerRound: 16,
  runsPerWorkload: 4,
  cost: { clusterShare: 0.85, horizon: 4 },
  minibatches: 8,
  ppo: { epochs: 4, clip: 0.2, learningRate: 0.005, weightDecay: 0, halvingUpdates: 100 },
  validation: { episodes: 100, intervalSteps: 40, averagedSteps: 30 },
};

/** The preset of `train --objective`, which adds the user's weights to it. */
export const OBJECTIVE_PRESET: RoundPreset = {
  ...WHISKRANK_PRESET,
  name: 'objective',
  featureSet: DEADLINE_FEATURES.name,
  hiddenUnits: [32, 16],
  holdingOfFour: 0,
  startingRule: undefined,
  hunt: undefined,
  cost: { clusterShare: 0.5, horizon: 250 },
  ppo: { ...WHISKRANK_PRESET.ppo, learningRate: 0.004 },
  validation: { episodes: 100, intervalSteps: 15, averagedSteps: 10 },
};

/** What changes in a preset under `train --model`. Such a run is short, and starts near its end. */
export const FINE_TUNING = {
  learningRate: 0.001,
  holdingOfFour: WHISKRANK_PRESET.holdingOfFour,
  validation: { episodes: 100, intervalSteps: 10, averagedSteps: 10 },
};

/** The update of `train --from-logs` and `train --live`. */
export const LOGS_PPO: PpoSettings = {
  epochs: 4,
  clip: 0.2,
  learningRate: 0.001,
  weightDecay: 0,
  targetDivergence: 0.05,
};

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
  validation: { episodes: 100, intervalSteps: 250, averagedSteps: 200 },
};
