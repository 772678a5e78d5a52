import { setTimeout as sleep } from 'node:timers/promises';

const POLL_INTERVAL_MS = 100;

/** False if `signal` cut it short. */
export function pause(durationMs: number, signal: AbortSignal): Promise<boolean> {
  return sleep(durationMs, true, { signal }).catch(() => false);
}

/** Returns the first result that `isDone`, or the last one before the deadline. */
export async function pollUntil<Result>(
  ask: () => Result | Promise<Result>,
  isDone: (result: Result) => boolean,
  timeoutMs: number,
): Promise<Result> {
  const deadlineMs = performance.now() + timeoutMs;
  for (;;) {
    const result = await ask();
    if (isDone(result) || performance.now() >= deadlineMs) return result;
    await sleep(POLL_INTERVAL_MS);
  }
}
