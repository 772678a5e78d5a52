import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { MODEL_FORMAT } from '../../core/features/model-format';
import type { LoadedModel } from '../../core/registry/networks';
import { InputError, messageOf } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import { BYTES_PER_MB } from '../../lib/units';
import { declaredInputsOf } from './model-header';
import { OnnxSession } from './onnx-runtime';
import { tryModel } from './try-model';

const MAX_MODEL_MB = 64;

/** Loads a model and tries it, so that a bad file is refused before it places any call. */
export async function loadModel(path: string): Promise<LoadedModel> {
  try {
    const { size } = await stat(path);
    if (size > MAX_MODEL_MB * BYTES_PER_MB) throw new Error(`it is larger than ${MAX_MODEL_MB} MB`);
    return await modelOf(await readFile(path));
  } catch (error) {
    throw new InputError(`cannot use the model ${path}: ${messageOf(error).split('\n')[0]}`);
  }
}

export async function modelOf(bytes: Uint8Array): Promise<LoadedModel> {
  if (isLfsPointer(bytes)) throw new Error(LFS_POINTER);
  const featureSet = declaredInputsOf(bytes);
  const session = await OnnxSession.load(bytes);
  const scorer = session.scorer(MODEL_FORMAT.input, MODEL_FORMAT.scoresOutput);
  const width = await tryModel(scorer, featureSet.featureNames.length);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return { featureSet, scorer, canHold: width === 2, sha256 };
}
