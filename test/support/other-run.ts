import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';

/** Hands this process's locks in `folder` to a process that is alive: its parent. */
export function giveLocksToAnotherRun(folder: string): void {
  for (const name of readdirSync(folder).filter((name) => name.endsWith('.lock'))) {
    const theirs = name.replace(`-${process.pid}@`, `-${process.ppid}@`);
    renameSync(join(folder, name), join(folder, theirs));
  }
}
