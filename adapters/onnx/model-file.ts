import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { onnx } from 'onnx-proto';
import type { FeatureSet } from '../../core/features/feature-set';
import { FEATURE_SETS } from '../../core/features/feature-sets';
import { InputError, messageOf } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import { MODEL_FORMAT } from '../../core/features/model-format';
import { following } from '../../core/policies/heuristics';
import { NetworkPolicy, type Scorer } from '../../core/policies/network';
import { PreferringHome } from '../../core/policies/preferring-home';
import type { Policy, PolicyDefinition } from '../../core/policies/policy';
import { BYTES_PER_MB } from '../../lib/units';
import { bestMoveBy, DarlyPlanner } from '../../core/workflows/darly/darly-planner';
import { DARLY_INPUTS } from '../../core/workflows/darly/move-features';
import { DEFAULT_MAPPER, MAPPERS } from '../../core/workflows/darly/moves';
import { OnnxSession } from './onnx-runtime';

const MAX_MODEL_MB = 64;
/** Two sizes, because a graph exported with a fixed number of rows would pass one. */
const TRIAL_ROWS = [1, 3];

/** A network scores invokers for a call, or moves for a workflow. */
type Inputs = FeatureSet | typeof DARLY_INPUTS;
const ALL_INPUTS: readonly Inputs[] = [...FEATURE_SETS, DARLY_INPUTS];

export interface LoadedModel {
  readonly featureSet: Inputs;
  readonly scorer: Scorer;
  readonly canHold: boolean;
  readonly sha256: string;
}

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

export function networkDefinition(
  name: string,
  { featureSet, scorer, canHold, sha256 }: LoadedModel,
  holds: boolean,
): PolicyDefinition {
  if (holds && !canHold) {
    throw new InputError(`the model of ${name} has no output for holding; leave out "-hold"`);
  }
  const model = { sha256, featureSet: featureSet.name };
  const mapper = MAPPERS.find((known) => name.toLowerCase().endsWith(`-${known}`));
  if (mapper && 'extract' in featureSet) {
    throw new InputError(`the model of ${name} plans no workflows; leave out "-${mapper}"`);
  }
  const create = (): Policy => {
    if (!('extract' in featureSet)) {
      return following(new DarlyPlanner(mapper ?? DEFAULT_MAPPER, bestMoveBy(scorer)));
    }
    const network = new NetworkPolicy(featureSet, scorer, holds);
    return featureSet.prefersHome ? new PreferringHome(network) : network;
  };
  return { name, model, create };
}

function featureSetOf(bytes: Uint8Array): Inputs {
  const { version, versionKey, featureSetKey } = MODEL_FORMAT;
  const metadata = metadataOf(bytes);
  if (metadata.get(versionKey) !== version) {
    const found = metadata.get(versionKey) ?? 'none';
    throw new Error(`its metadata must set ${versionKey} to ${version} (found ${found})`);
  }
  const name = metadata.get(featureSetKey);
  const featureSet = ALL_INPUTS.find((known) => known.name === name);
  if (featureSet) return featureSet;
  const known = ALL_INPUTS.map((set) => set.name).join(', ');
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

async function outputsPerRow(scorer: Scorer, featureSet: Inputs): Promise<number> {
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
