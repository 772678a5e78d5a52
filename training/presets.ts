import type { FeatureSet } from '../core/features/feature-set';
import { PAPER_FEATURES } from '../core/features/paper-features';
import type { PpoSettings } from './ppo';

export interface Preset {
  readonly name: string;
  readonly featureSet: FeatureSet;
  /** Of the actor and of the critic alike. */
  readonly hiddenUnits: readonly number[];
  readonly episodesPerWorkload: number;
  readonly ppo: PpoSettings;
}

/** FaaSRank's section V-B, on its multi-workload schedule. */
export const PAPER_PRESET: Preset = {
  name: 'paper',
  featureSet: PAPER_FEATURES,
  hiddenUnits: [32, 16],
  episodesPerWorkload: 50,
  // The paper names AdamW in PyTorch and no weight decay, so this is PyTorch's default.
  ppo: { epochs: 5, clip: 0.2, learningRate: 0.0002, weightDecay: 0.01 },
};

export const PRESETS: readonly Preset[] = [PAPER_PRESET];
