import type { FeatureSet } from '../../core/policies/feature-set';
import { featureSetNamed } from '../../core/registry/feature-sets';
import type { Random } from '../../lib/random';
import { Mlp } from '../network/mlp';
import type { Objective } from '../objective';
import type { PpoSettings } from '../ppo/ppo';
import type { ValidationSettings } from '../runner/validation';
import type { CostSettings } from './advantages';
import type { HuntSettings } from './finds';

/** A preset is plain data, so that it can be sent to another process. */
export interface RoundPreset {
  readonly name: string;
  readonly featureSet: string;
  /** Without an objective, only completion time counts. */
  readonly objective?: Objective;
  readonly hiddenUnits: readonly number[];
  /** Of every four workloads, this many are run with holding allowed. */
  readonly holdingOfFour: number;
  /**
   * The rule that the network starts as, and learns a correction to: for each output, the first
   * weights of some inputs in a shortcut past the hidden layers.
   */
  readonly startingRule?: readonly Readonly<Record<string, number>>[];
  readonly hunt?: HuntSettings;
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
  return featureSetNamed(featureSet);
}

export function networkOf(preset: RoundPreset): Mlp {
  const { hiddenUnits, holdingOfFour, startingRule } = preset;
  const inputs = featureSetOf(preset).featureNames.length;
  return new Mlp(inputs, hiddenUnits, holdingOfFour > 0 ? 2 : 1, { hasShortcut: !!startingRule });
}

export function untrainedNetworkOf(preset: RoundPreset, random: Random): Mlp {
  const mlp = networkOf(preset).randomise(random);
  const { featureNames } = featureSetOf(preset);
  preset.startingRule?.forEach((weights, output) => {
    for (const [name, weight] of Object.entries(weights)) {
      mlp.shortcut!.data[featureNames.indexOf(name) * mlp.outputCount + output] = weight;
    }
  });
  return mlp;
}

export function mayHold({ holdingOfFour }: RoundPreset, workload: number): boolean {
  return Math.abs(workload % 4) < holdingOfFour;
}
