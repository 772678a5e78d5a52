import { basename } from 'node:path';
import type { FeatureSet } from '../core/features/feature-set';
import { InputError } from '../core/input-error';
import { Random } from '../core/random';
import { importModel } from '../training/network/import-model';
import type { Mlp } from '../training/network/mlp';
import { WHISKRANK_PRESET } from '../training/presets';
import { featureSetOf, networkOf } from '../training/rounds/preset';
import { DEFAULT_POLICY, modelPathOf } from './resolve-policy';

export interface StartingModel {
  readonly featureSet: FeatureSet;
  readonly mlp: Mlp;
  /** For the card of what is trained from it. */
  readonly description: string;
}

/** What `train --model` names. */
export async function openStartingModel(
  name = DEFAULT_POLICY,
  seed: number,
): Promise<StartingModel> {
  if (name === 'untrained') {
    const mlp = networkOf(WHISKRANK_PRESET).randomise(new Random(seed, 'actor'));
    return { featureSet: featureSetOf(WHISKRANK_PRESET), mlp, description: 'random weights' };
  }
  const path = modelPathOf(name);
  if (!path)
    throw new InputError('--model: expected an .onnx file, whiskrank, faasrank or untrained');
  const { sha256, ...network } = await importModel(path);
  return { ...network, description: `${basename(path)}, SHA-256 \`${sha256}\`` };
}
