import { readFile, stat } from 'node:fs/promises';
import type { z } from 'zod';
import { InputError, messageOf, parseInput } from '../core/input-error';
import { BYTES_PER_MB } from '../core/units';

export async function readJsonFile<Schema extends z.ZodType>(
  schema: Schema,
  path: string,
  maxMb: number,
): Promise<z.output<Schema>> {
  let document: unknown;
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > maxMb * BYTES_PER_MB) throw new Error(`it is larger than ${maxMb} MB`);
    document = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    // The parser's own message would quote the file.
    const reason = error instanceof SyntaxError ? 'it is not JSON in UTF-8' : messageOf(error);
    throw new InputError(`cannot read ${path}: ${reason}`);
  }
  return parseInput(schema, document, path);
}
