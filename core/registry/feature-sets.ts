import { InputError } from '../../lib/input-error';
import { DEADLINE_FEATURES } from '../deadlines/deadline-features';
import { PAPER_FEATURES } from '../features/paper-features';
import { WHISKRANK_44_FEATURES, WHISKRANK_FEATURES } from '../features/whiskrank-features';
import type { FeatureSet } from '../policies/feature-set';

/** The input contracts that a model file may name. */
export const FEATURE_SETS: readonly FeatureSet[] = [
  PAPER_FEATURES,
  WHISKRANK_44_FEATURES,
  WHISKRANK_FEATURES,
  DEADLINE_FEATURES,
];

export function featureSetNamed(name: string): FeatureSet {
  const found = FEATURE_SETS.find((known) => known.name === name);
  if (found) return found;
  const names = FEATURE_SETS.map((known) => known.name).join(', ');
  throw new InputError(`unknown set of inputs "${name}"; use ${names}`);
}
