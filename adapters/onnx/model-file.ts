import { createHash } from 'node:crypto';
import type { LoadedModel } from '../../core/registry/networks';
import { InputError, messageOf } from '../../lib/input-error';
import { readModelBytes } from './model-bytes';
import { decodeModel, headerOf } from './model-header';
import { inRuntimeVersions } from './model-versions';
import { OnnxSession } from './onnx-runtime';
import { tryModel } from './try-model';

/** The runtime's messages may name a place in its own source. */
const SOURCE_PLACE = /[\w/-]+\.(cc|h):\d+ (.*\) (const )?(?=[A-Z])|\S+ )/g;

/** Loads a model and tries it, so that a bad file is refused before it places any call. */
export async function loadModel(path: string): Promise<LoadedModel> {
  try {
    return await modelOf(await readModelBytes(path));
  } catch (error) {
    throw new InputError(`cannot use the model ${path}: ${messageOf(error).split('\n')[0]}`);
  }
}

export async function modelOf(bytes: Uint8Array): Promise<LoadedModel> {
  const model = decodeModel(bytes);
  const { featureSet, input, output } = headerOf(model);
  const session = await OnnxSession.load(inRuntimeVersions(model, bytes)).catch(rethrowPlainly);
  const scorer = session.scorer(input, output);
  const width = await tryModel(scorer, featureSet.featureNames.length).catch(rethrowPlainly);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return { featureSet, scorer, canHold: width === 2, sha256 };
}

function rethrowPlainly(error: unknown): never {
  throw new Error(messageOf(error).replace(SOURCE_PLACE, ''));
}
