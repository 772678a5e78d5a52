import { DEFAULT_IDLE_LIFETIME_MS } from '../../openwhisk/container-pool';
import type { Action } from '../../protocol/controller-messages';
import type { CallPattern } from '../../view/call-pattern';
import type { FunctionDemand } from '../../view/function-demands';
import type { PlacementRequest } from '../policy';

/** A container is lost to other calls while a call travels to it and the ack travels back. */
export const TRAVEL_MS = 30;
/** A few gaps say little, so calls at random times count as this many more, in each forecast. */
const RANDOM_GAPS = { ofReuse: 1.5, ofOverlap: 4 };
/** Past this many, chance hardly matters beside the load. */
const MAX_SLOTS_COUNTED = 200;

/**
 * The delay that a container of the action would save later calls, if the cluster has `others` beside
 * it. A call that is `horizonMs` away counts 1/e. The value is at most one start-up, since a missing
 * container is replaced by the first call that needs it.
 */
export function containerValueMs(
  action: Action,
  others: number,
  horizonMs: number,
  { demands, holding, nowMs }: Pick<PlacementRequest, 'demands' | 'holding' | 'nowMs'>,
): number {
  const pattern = demands.patternOf(action);
  const silentMs = nowMs - pattern.lastArrivalMs;
  if (Number.isNaN(silentMs)) return 0;
  const demand = demands.of(action.name);
  const share =
    others > 0
      ? spareShare(pattern, demand, others * action.maxConcurrent, silentMs, horizonMs, !!holding)
      : reuseChance(pattern, silentMs, horizonMs);
  return share * demand.startMs.value;
}

/**
 * The chance that the next call comes in time. It goes by the earlier gaps that lasted longer than
 * the present one has so far, so a timer's container is dear just before its call and cheap just after.
 */
function reuseChance(
  { gapsMs, meanGapMs }: CallPattern,
  silentMs: number,
  horizonMs: number,
): number {
  const reachMs = 1 / (1 / horizonMs + 1 / DEFAULT_IDLE_LIFETIME_MS);
  let gaps = RANDOM_GAPS.ofReuse;
  let total = (gaps * reachMs) / (reachMs + Math.max(meanGapMs, silentMs));
  for (const gapMs of gapsMs) {
    if (gapMs < silentMs) continue;
    gaps++;
    if (gapMs < DEFAULT_IDLE_LIFETIME_MS) total += Math.exp((silentMs - gapMs) / horizonMs);
  }
  return total / gaps;
}

/**
 * The share of a start-up that one more container saves, where `slots` calls can run at once without
 * it. A call that may be held loses only its wait if that container is missing.
 */
function spareShare(
  pattern: CallPattern,
  demand: FunctionDemand,
  slots: number,
  silentMs: number,
  horizonMs: number,
  mayHold: boolean,
): number {
  // Calls that came in the same instant would otherwise make an infinite rate.
  const gapMs = Math.max(0.1, pattern.meanGapMs, silentMs);
  const busyMs = demand.runMs.value + TRAVEL_MS;
  const load = offeredLoad(pattern, busyMs, gapMs);
  const waitMs = mayHold && load < slots ? busyMs / (slots - load) / 2 : Infinity;
  const lossShare = Math.min(1, waitMs / demand.startMs.value);
  const savedStarts = (erlangB(slots, load) * lossShare * horizonMs) / gapMs;
  return savedStarts / (1 + savedStarts);
}

/**
 * The mean number of calls at once, in erlangs. For a light load it follows how often calls have
 * overlapped, which is never for a timer, and more than by chance for bursts.
 */
function offeredLoad({ gapsMs }: CallPattern, busyMs: number, gapMs: number): number {
  const byRate = busyMs / gapMs;
  if (byRate > 1) return byRate;
  let overlaps = -RANDOM_GAPS.ofOverlap * Math.expm1(-byRate);
  for (const earlierMs of gapsMs) if (earlierMs < busyMs) overlaps++;
  return -Math.log1p(-overlaps / (gapsMs.length + RANDOM_GAPS.ofOverlap));
}

/** The chance that a call finds all of so many slots busy. */
function erlangB(slots: number, load: number): number {
  if (slots > MAX_SLOTS_COUNTED) return Math.max(0, 1 - slots / load);
  let chance = 1;
  for (let count = 1; count <= slots; count++) chance = (load * chance) / (count + load * chance);
  return chance;
}
