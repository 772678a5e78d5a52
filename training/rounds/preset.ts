import type { FeatureSet } from '../../core/policies/feature-set';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import { Mlp } from '../network/mlp';
import type { Objective } from '../objective';
import type { CreditSettings } from './advantages';

/** Plain data, so that it can be sent to another process. */
export interface RoundPreset {
  readonly name: string;
  readonly featureSet: string;
  /** Without one, completion time alone. */
  readonly objective?: Objective;
  readonly hiddenUnits: readonly number[];
  /** One workload in this many is run with holding allowed; none if 0. */
  readonly holdEvery: number;
  readonly workloadsPerRound: number;
  /** Runs of the same arrivals, which are each other's baseline. */
  readonly runsPerWorkload: number;
  readonly credit: CreditSettings;
  readonly epochs: number;
  readonly minibatches: number;
  readonly clip: number;
  /** It is halved after `halvingRounds`, and goes on falling as one over the rounds. */
  readonly learningRate: number;
  readonly halvingRounds: number;
  /** What is validated and kept is a moving average of the weights over this many rounds. */
  readonly averagedRounds: number;
  readonly validationEpisodes: number;
  readonly validationRounds: number;
}

export function featureSetOf({ featureSet }: RoundPreset): FeatureSet {
  return FEATURE_SETS.find(({ name }) => name === featureSet)!;
}

export function networkOf(preset: RoundPreset): Mlp {
  const outputs = preset.holdEvery > 0 ? 2 : 1;
  return new Mlp(featureSetOf(preset).featureNames.length, preset.hiddenUnits, outputs);
}

export function mayHold({ holdEvery }: RoundPreset, workload: number): boolean {
  return holdEvery > 0 && workload % holdEvery === 0;
}
