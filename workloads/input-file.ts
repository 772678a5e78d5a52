import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { InputError, messageOf } from '../lib/input-error';

/** A `catch` handler that turns a file system error into an `InputError`. */
export function refuseUnreadable(path: string): (error: unknown) => never {
  return (error) => {
    throw new InputError(`${path}: cannot be read (${messageOf(error)})`);
  };
}

/** Undefined when nothing is at `path`. */
export async function statInput(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : refuseUnreadable(path)(error),
  );
}
