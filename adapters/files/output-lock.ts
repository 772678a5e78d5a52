import { createHash } from 'node:crypto';
import { readdirSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../lib/input-error';

/** A process on another host or in another container shows that it lives by touching its lock. */
const TOUCH_INTERVAL_MS = 5000;
const ABANDONED_AFTER_MS = 60_000;
const LOCK_NAME = /^\.whiskrank-(?<output>[0-9a-f]+)-(?<pid>\d+)@(?<host>.*)\.lock$/;

type Holder = Record<'output' | 'pid' | 'host', string>;

const heldLocks = new Set<string>();

/**
 * Keeps other runs from writing `path` until this process ends. Node has no `flock`, so each run
 * leaves a lock file of its own beside the output and only then looks for others. Of two that start
 * together, at least one therefore sees the other, and the lock of a killed run is safe to remove.
 */
export function lockOutput(path: string): void {
  const folder = dirname(resolve(path));
  // Some file systems ignore letter case.
  const name = basename(path).toLowerCase();
  const output = createHash('sha256').update(name).digest('hex').slice(0, 12);
  const ownPath = join(folder, `.whiskrank-${output}-${process.pid}@${hostname()}.lock`);
  try {
    writeFileSync(ownPath, '');
  } catch (error) {
    throw new InputError(`cannot write to ${folder}: ${messageOf(error)}`);
  }
  for (const lockName of readdirSync(folder)) {
    const lockPath = join(folder, lockName);
    const holder = LOCK_NAME.exec(lockName)?.groups as Holder | undefined;
    if (holder?.output !== output || lockPath === ownPath) continue;
    if (isAlive(holder, lockPath)) {
      rmSync(ownPath);
      throw new InputError(
        `another run (process ${holder.pid} on ${holder.host}) is writing ${path}; wait for it, ` +
          `or write elsewhere. If there is no such run, delete ${lockPath}`,
      );
    }
    rmSync(lockPath, { force: true });
  }
  holdUntilExit(ownPath);
}

function isAlive({ pid, host }: Holder, lockPath: string): boolean {
  if (host !== hostname()) {
    const touchedMs = statSync(lockPath, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Date.now() - touchedMs < ABANDONED_AFTER_MS;
  }
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    // It exists, and belongs to another user.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function holdUntilExit(lockPath: string): void {
  if (heldLocks.size === 0) {
    process.once('exit', () => heldLocks.forEach((path) => rmSync(path, { force: true })));
    setInterval(() => {
      // If the folder has gone, the run's next write reports it.
      for (const path of heldLocks) utimes(path, new Date(), new Date(), () => undefined);
    }, TOUCH_INTERVAL_MS).unref();
  }
  heldLocks.add(lockPath);
}
