import type { Redis } from '../../adapters/redis/redis';

/** Holds the connection's commands back until the work in hand is done, to save system calls. */
export function writeTogether({ status, stream }: Redis): void {
  if (status !== 'ready' || stream.writableCorked) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}
