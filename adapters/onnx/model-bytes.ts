import { createReadStream } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { onnx } from 'onnx-proto';
import { BYTES_PER_MB } from '../../lib/units';
import { decodeModel, encodeModel } from './model-header';

const MAX_MODEL_MB = 64;
const { DEFAULT, EXTERNAL } = onnx.TensorProto.DataLocation;

/**
 * A model as one piece, which can be hashed and sent through Redis. Weights that are in files beside
 * it, where PyTorch puts them, are moved in.
 */
export async function readModelBytes(path: string): Promise<Uint8Array> {
  let totalBytes = 0;
  const count = (bytes: number): void => {
    if ((totalBytes += bytes) <= MAX_MODEL_MB * BYTES_PER_MB) return;
    throw new Error(`it is larger than ${MAX_MODEL_MB} MB`);
  };
  count((await stat(path)).size);
  const bytes = await readFile(path);
  const model = decodeModel(bytes);
  const outside = model.graph?.initializer?.filter((one) => one.dataLocation === EXTERNAL) ?? [];
  for (const tensor of outside) {
    const fields = new Map(tensor.externalData?.map(({ key, value }) => [key, value]));
    const location = fields.get('location') ?? '';
    const dataPath = await pathBeside(path, location);
    const { size } = await stat(dataPath);
    const start = Number(fields.get('offset') ?? 0);
    const length = Number(fields.get('length') ?? size - start);
    if (!(start >= 0 && length >= 0 && start + length <= size)) {
      throw new Error(`its weights in ${location} are cut off, or of another export`);
    }
    count(length);
    const part = length > 0 ? createReadStream(dataPath, { start, end: start + length - 1 }) : [];
    tensor.rawData = await buffer(Readable.from(part));
    Object.assign(tensor, { dataLocation: DEFAULT, externalData: [] });
  }
  return outside.length === 0 ? bytes : encodeModel(model);
}

/** A model from elsewhere must not be able to make any other file of this machine a part of it. */
async function pathBeside(modelPath: string, location: string): Promise<string> {
  const dataPath = await realpath(resolve(dirname(modelPath), location)).catch(() => {
    throw new Error(`its weights are in ${location}, which is not beside it; copy that too`);
  });
  if (dataPath.startsWith(join(dirname(await realpath(modelPath)), sep))) return dataPath;
  throw new Error(`its weights are in ${location}, which is outside its folder`);
}
