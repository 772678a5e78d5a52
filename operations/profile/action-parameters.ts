import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { readJsonFile } from '../../adapters/files/json-file';
import { InputError } from '../../lib/input-error';
import { refuseLfsPointer } from '../../lib/lfs-pointer';
import { parseJson } from '../../lib/parse-json';
import { BYTES_PER_MB } from '../../lib/units';
import { refuseUnreadable, statInput } from '../../workloads/input-file';

/** OpenWhisk takes 1 MB unless its operator allows more. */
const MAX_FILE_MB = 32;

export interface ParameterOptions {
  readonly paramFile?: string;
  readonly param?: readonly string[];
  readonly file?: readonly string[];
}

export async function readParameters(options: ParameterOptions): Promise<object> {
  const { paramFile, param = [], file = [] } = options;
  const schema = z.record(z.string(), z.unknown());
  const pairs = Object.entries(paramFile ? await readJsonFile(schema, paramFile, MAX_FILE_MB) : {});
  for (const [name, text] of param.map((pair) => split(pair, '--param', 'VALUE'))) {
    const value = parseJson(z.unknown(), text);
    pairs.push([name, value === undefined ? text : value]);
  }
  for (const [name, path] of file.map((pair) => split(pair, '--file', 'PATH'))) {
    pairs.push([name, await readBase64(path)]);
  }
  return Object.fromEntries(pairs);
}

function split(pair: string, flag: string, noun: string): [string, string] {
  const at = pair.indexOf('=');
  if (at < 1) throw new InputError(`${flag}: expected NAME=${noun}`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

async function readBase64(path: string): Promise<string> {
  const stats = await statInput(path);
  if (!stats?.isFile()) throw new InputError(`${path}: no such file`);
  if (stats.size > MAX_FILE_MB * BYTES_PER_MB) {
    throw new InputError(`${path}: a file may hold at most ${MAX_FILE_MB} MB`);
  }
  const bytes = await readFile(path).catch(refuseUnreadable(path));
  refuseLfsPointer(path, bytes);
  return bytes.toString('base64');
}
