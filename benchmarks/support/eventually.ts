import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `check` until it stops throwing, and throws its last error at the deadline. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 60_000): Promise<T> {
  const startedMs = performance.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      const waitedMs = performance.now() - startedMs;
      if (waitedMs > timeoutMs) throw error;
      // A check may start a process, so a long wait asks less often.
      await sleep(Math.min(1000, 50 + waitedMs / 4));
    }
  }
}
