import { readFile, stat } from 'node:fs/promises';
import type { z } from 'zod';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import { BYTES_PER_MB } from '../../lib/units';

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
    document = documentIn(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  }
  return parseInput(schema, document, path);
}

function documentIn(text: string): unknown {
  if (isLfsPointer(text)) throw new Error(LFS_POINTER);
  if (text.trim() === '') throw new Error('it is empty');
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message would quote the file, which may hold a secret.
    const position = / JSON at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position && ` at line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new Error(
      `it is not JSON in UTF-8${line ?? ''}; JSON has no comments, trailing commas, NaN or \`\`\` lines`,
    );
  }
}
