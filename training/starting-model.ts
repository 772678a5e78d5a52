import { basename } from 'node:path';
import { modelPathOf } from '../adapters/policies/resolve-policy';
import type { FeatureSet } from '../core/policies/feature-set';
import { DEFAULT_POLICY } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { importModel } from './network/import-model';
import type { Mlp } from './network/mlp';
import { WHISKRANK_PRESET } from './presets';
import { featureSetOf, networkOf } from './rounds/preset';

export interface StartingModel {
  readonly featureSet: FeatureSet;
  readonly mlp: Mlp;
  /** How the card of a model that is trained from this one names it. */
  readonly description: string;
}

/** Opens the model that `train --model` names. */
export async function openStartingModel(
  name = DEFAULT_POLICY,
  seed: number,
): Promise<StartingModel> {
  if (name === 'untrained') {
    const mlp = networkOf(WHISKRANK_PRESET).randomise(new Random(seed, 'actor'));
    return { featureSet: featureSetOf(WHISKRANK_PRESET), mlp, description: 'random weights' };
  }
  const path = modelPathOf(name);
  if (!path) {
    throw new InputError('--model: expected an .onnx file, whiskrank, faasrank or untrained');
  }
  const { sha256, ...network } = await importModel(path);
  return { ...network, description: `${basename(path)}, SHA-256 \`${sha256}\`` };
}
