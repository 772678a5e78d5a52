import { basename } from 'node:path';
import { modelPathOf } from '../adapters/policies/resolve-policy';
import { WHISKRANK_44_FEATURES } from '../core/features/whiskrank-features';
import type { FeatureSet } from '../core/policies/feature-set';
import { DEFAULT_MODEL } from '../core/registry/policies';
import { presentNameOf } from '../core/registry/stored-models';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { importModel } from './network/import-model';
import type { Mlp } from './network/mlp';
import { WHISKRANK_PRESET } from './presets';
import { featureSetOf, networkOf } from './rounds/preset';

/** It has neither the rule that the preset starts from, nor that rule's inputs. */
const UNTRAINED = {
  ...WHISKRANK_PRESET,
  featureSet: WHISKRANK_44_FEATURES.name,
  startingRule: undefined,
};

export interface StartingModel {
  readonly featureSet: FeatureSet;
  readonly mlp: Mlp;
  /** How the card of a model that is trained from this one names it. */
  readonly description: string;
}

/** Opens the model that `train --model` names. */
export async function openStartingModel(
  name = DEFAULT_MODEL,
  seed: number,
): Promise<StartingModel> {
  if (name === 'untrained') {
    const mlp = networkOf(UNTRAINED).randomise(new Random(seed, 'actor'));
    return { featureSet: featureSetOf(UNTRAINED), mlp, description: 'random weights' };
  }
  const path = modelPathOf(name);
  if (!path) {
    throw new InputError('--model: expected an .onnx file, whiskrank, faasrank or untrained');
  }
  const { sha256, ...network } = await importModel(path);
  return { ...network, description: `${basename(path)}, SHA-256 \`${sha256}\`` };
}

/** For a run whose checkpoint describes its start so. A shipped model may have been renamed since. */
export async function reopenStartingModel(
  name = DEFAULT_MODEL,
  seed: number,
  description = '',
): Promise<StartingModel> {
  const presentName = presentNameOf(name, /`(\w+)`$/.exec(description)?.[1]);
  const model = await openStartingModel(presentName, seed);
  return presentName === name ? model : { ...model, description };
}
