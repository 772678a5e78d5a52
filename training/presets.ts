import { PAPER_FEATURES } from '../core/features/paper-features';
import { WHISKRANK_FEATURES } from '../core/features/whiskrank-features';
import type { PaperPreset } from './paper/trainer';
import type { RoundPreset } from './rounds/round-trainer';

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
  featureSet: WHISKRANK_FEATURES,
  hiddenUnits: [32, 16],
  workloadsPerRound: 8,
  runsPerWorkload: 3,
  credit: { clusterShare: 0.6, horizon: 2.5 },
  epochs: 3,
  minibatches: 6,
  clip: 0.2,
  learningRate: 0.002,
  halvingRounds: 60,
  validationEpisodes: 72,
  validationRounds: 20,
};
