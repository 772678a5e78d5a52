import type { PlacementRequest } from './policy';

/**
 * When the function's busy containers would have served the first and the last of its held calls.
 */
export interface WarmWait {
  readonly firstMs: number;
  readonly lastMs: number;
}

/** After this many calls, the rest are taken to be served at the containers' mean rate. */
const MAX_TURNS_PLAYED = 32;
const NEVER: WarmWait = { firstMs: Infinity, lastMs: Infinity };

/** Each is the time until that call could start. Infinite if the function has no busy container. */
export function estimateWarmWait({
  candidates,
  demand,
  holding,
  nowMs,
}: PlacementRequest): WarmWait {
  const freeMs: number[] = [];
  let slowdown = 0;
  for (const invoker of candidates) {
    if (invoker.queuedDemands.length > 0 || !invoker.mayBeRunning(demand)) continue;
    const { jobs, finishMs } = invoker.forecastAt(nowMs);
    for (let index = 0; index < jobs.length; index++) {
      const job = jobs[index]!;
      if (job.demand !== demand) continue;
      freeMs.push(finishMs[index]!);
      slowdown += finishMs[index]! / (job.startLeftMs + job.runLeftMs);
    }
  }
  if (freeMs.length === 0) return NEVER;
  const firstMs = Math.min(...freeMs);
  const eachMs = (demand.runMs.value * slowdown) / freeMs.length;
  return { firstMs, lastMs: lastTurnMs(freeMs, eachMs, holding?.ownCalls ?? 1) };
}

/**
 * When the last of so many calls could start, in containers that are free at the given times and then
 * take `eachMs` for a call. It changes `freeMs`.
 */
export function lastTurnMs(freeMs: number[], eachMs: number, calls: number): number {
  const ahead = calls - 1;
  const played = Math.min(ahead, MAX_TURNS_PLAYED);
  for (let turn = 0; turn < played; turn++) freeMs[freeMs.indexOf(Math.min(...freeMs))]! += eachMs;
  return Math.min(...freeMs) + ((ahead - played) * eachMs) / freeMs.length;
}
