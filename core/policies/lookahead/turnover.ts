import { DEFAULT_IDLE_LIFETIME_MS } from '../../openwhisk/container-pool';
import type { InvokerState } from '../../view/invoker-state';

/** Even on an invoker whose containers are all busy, an idle one lasts until the next cold start. */
const LEAST_TURNOVER_MS = 1000;

/**
 * How long an unused container lasts on the invoker. On a full one that is the age of the next to be
 * evicted. With memory free it is longer, up to the idle timeout.
 */
export function turnoverMsOf({ containers, poolMb }: InvokerState, nowMs: number): number {
  let oldestMs = nowMs;
  let usedMb = 0;
  for (const { lastUsedMs, activeCalls, action } of containers) {
    usedMb += action.memoryMb;
    if (activeCalls === 0 && lastUsedMs < oldestMs) oldestMs = lastUsedMs;
  }
  const usedShare = Math.min(1, usedMb / Math.max(1, poolMb));
  const ageMs = nowMs - oldestMs + LEAST_TURNOVER_MS;
  return Math.min(DEFAULT_IDLE_LIFETIME_MS, ageMs / (usedShare * usedShare));
}
