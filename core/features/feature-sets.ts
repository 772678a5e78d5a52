import { DEADLINE_FEATURES } from '../deadlines/deadline-features';
import type { FeatureSet } from './feature-set';
import { PAPER_FEATURES } from './paper-features';
import { WHISKRANK_FEATURES } from './whiskrank-features';

/** The input contracts that a model file may name. */
export const FEATURE_SETS: readonly FeatureSet[] = [
  PAPER_FEATURES,
  WHISKRANK_FEATURES,
  DEADLINE_FEATURES,
];
