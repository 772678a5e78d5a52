import type { FeatureSet } from '../../core/policies/feature-set';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import { Mlp } from '../network/mlp';
import type { Objective } from '../objective';
import type { PpoSettings } from '../ppo/ppo';
import type { ValidationSettings } from '../runner/validation';
import type { CostSettings } from './advantages';

/** A preset is plain data, so that it can be sent to another process. */
export interface RoundPreset {
  readonly name: string;
  readonly featureSet: string;
  /** Without an objective, only completion time counts. */
  readonly objective?: Objective;
  readonly hiddenUnits: readonly number[];
  /** One workload in this many is run with holding allowed; none if 0. */
  readonly holdEvery: number;
  readonly workloadsPerRound: number;
  /** The runs of one workload have the same arrivals, and serve as each other's baseline. */
  readonly runsPerWorkload: number;
  readonly cost: CostSettings;
  /** How many minibatches each epoch has. */
  readonly minibatches: number;
  readonly ppo: PpoSettings;
  readonly validation: ValidationSettings;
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
