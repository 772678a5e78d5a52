import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../lib/input-error';

/**
 * Writes a temporary file and renames it into place, so that neither a reader nor a crash can find
 * half a file.
 */
export function replaceFile(path: string, contents: string | Uint8Array): void {
  const partialPath = partialPathFor(path);
  try {
    // A file that only its owner could read must stay so.
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    writeFileSync(partialPath, contents, { flush: true, mode });
    renameSync(partialPath, path);
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${messageOf(error)}`);
  } finally {
    rmSync(partialPath, { force: true });
  }
}

/** A name beside `path` that no file of the user's or of another run has. */
export function partialPathFor(path: string): string {
  return join(dirname(path), `.whiskrank-${randomUUID()}.partial`);
}
