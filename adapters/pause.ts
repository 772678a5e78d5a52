import { setTimeout as sleep } from 'node:timers/promises';

/** False if `signal` cut it short. */
export function pause(durationMs: number, signal: AbortSignal): Promise<boolean> {
  return sleep(durationMs, true, { signal }).catch(() => false);
}
