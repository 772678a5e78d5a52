import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './cli';

/** Gives a function that saves a module and returns its path. Call it at the top of the file. */
export function moduleWriter() {
  const scratch = scratchFolder();
  let count = 0;
  return (code: string, extension = 'mjs') => {
    const path = join(scratch, `my módule #${count++}.${extension}`);
    writeFileSync(path, code);
    return path;
  };
}

/** How each call went. Taking samples changes the last bits of a simulation's times. */
export function outcomesOf(calls) {
  return calls.map(({ callId, invoker, cold, fctMs }) => [callId, invoker, cold, fctMs.toFixed(3)]);
}
