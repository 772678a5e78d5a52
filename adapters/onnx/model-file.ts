import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { onnx } from 'onnx-proto';
import { MODEL_FORMAT } from '../../core/features/model-format';
import type { Scorer } from '../../core/policies/network';
import { NETWORK_INPUTS, type NetworkInputs, type LoadedModel } from '../../core/registry/networks';
import { InputError, messageOf } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import { BYTES_PER_MB } from '../../lib/units';
import { OnnxSession } from './onnx-runtime';

const MAX_MODEL_MB = 64;
/** Two sizes, because a graph exported with a fixed number of rows would pass one. */
const TRIAL_ROWS = [1, 3];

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
  const featureSet = featureSetOf(bytes);
  const session = await OnnxSession.load(bytes);
  const scorer = session.scorer(MODEL_FORMAT.input, MODEL_FORMAT.scoresOutput);
  const width = await outputsPerRow(scorer, featureSet);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return { featureSet, scorer, canHold: width === 2, sha256 };
}

function featureSetOf(bytes: Uint8Array): NetworkInputs {
  const { version, versionKey, featureSetKey } = MODEL_FORMAT;
  const metadata = metadataOf(bytes);
  if (metadata.get(versionKey) !== version) {
    const found = metadata.get(versionKey) ?? 'none';
    throw new Error(`its metadata must set ${versionKey} to ${version} (found ${found})`);
  }
  const name = metadata.get(featureSetKey);
  const featureSet = NETWORK_INPUTS.find((known) => known.name === name);
  if (featureSet) return featureSet;
  const known = NETWORK_INPUTS.map((set) => set.name).join(', ');
  throw new Error(`its ${featureSetKey} must be one of ${known} (found ${name ?? 'none'})`);
}

function metadataOf(bytes: Uint8Array): Map<unknown, string | null | undefined> {
  try {
    const { metadataProps } = onnx.ModelProto.decode(bytes);
    return new Map(metadataProps.map(({ key, value }) => [key, value]));
  } catch {
    throw new Error('it is not an ONNX file, or it is cut off');
  }
}

async function outputsPerRow(scorer: Scorer, featureSet: NetworkInputs): Promise<number> {
  let width: number | undefined;
  for (const rows of TRIAL_ROWS) {
    const features = new Float32Array(rows * featureSet.featureNames.length).fill(0.5);
    const scores = await scorer.score(features, rows);
    width ??= scores.length === 2 * rows ? 2 : 1;
    if (scores.length !== rows * width) {
      throw new Error(`it gave ${scores.length} scores for ${rows} rows`);
    }
    if (!scores.every(Number.isFinite)) throw new Error('its scores are not finite numbers');
  }
  return width!;
}
