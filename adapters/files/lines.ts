import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import split from 'split2';
import { InputError, messageOf } from '../../lib/input-error';
import { refuseLfsPointer } from '../../lib/lfs-pointer';

/** The lines of a text file that are not blank, trimmed. One piece of it is in memory at a time. */
export function readLines(path: string, maxLineCharacters: number): AsyncGenerator<string> {
  return linesOf(() => createReadStream(path), path, maxLineCharacters);
}

/** The same for any stream, which is opened when the first line is asked for. */
export async function* linesOf(
  open: () => Readable,
  name: string,
  maxLineCharacters: number,
): AsyncGenerator<string> {
  const splitter = split({ maxLength: maxLineCharacters });
  // The loop below receives the errors of both streams.
  pipeline(open(), splitter, () => {});
  let isFirst = true;
  try {
    for await (const line of splitter as AsyncIterable<string>) {
      if (isFirst) refuseLfsPointer(name, line);
      isFirst = false;
      if (line.trim() !== '') yield line.trim();
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const isSystemError = (error as NodeJS.ErrnoException).code !== undefined;
    const reason = isSystemError
      ? messageOf(error)
      : `a line exceeds ${maxLineCharacters} characters`;
    throw new InputError(`cannot read ${name}: ${reason}`);
  }
}
