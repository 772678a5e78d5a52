import { percentile } from '../../lib/statistics';
import type { FunctionHistory } from './history';

/** Warm calls that do not queue wait within this of each other. */
const JITTER_MS = 250;
/** A clock that is ahead by less cannot be told from a slow way to the invoker. */
export const MIN_LEAD_MS = 500;
const MIN_WARM_CALLS = 3;
const MAX_CLOCKS = 100;
/** Containers of different functions take about as long to create, within this. */
const CREATE_SPREAD_MS = 2000;
/** What calls are taken to wait where no clock is right. */
export const ASSUMED_DISPATCH_MS = 15;
export const ASSUMED_CREATE_MS = 650;

export interface Clocks {
  /** The largest difference between an invoker's clock and the controller's. */
  readonly clockOffsetMs: number;
  /** False if some waits may be long only because a clock is ahead. */
  readonly clocksKnown: boolean;
}

/**
 * A call's `waitTime` runs from the controller's clock to its invoker's. This takes the difference
 * between the two out of each wait, in place.
 *
 * A record does not name its invoker. But most of a function's calls run on one, so the usual wait
 * of its warm calls shows that invoker's clock. A call that spilled over fits another function's.
 */
export function alignClocks(histories: readonly FunctionHistory[]): Clocks {
  const usualWaitsMs = histories.map(usualWarmWaitMs);
  const rightMs = usualWaitsMs.filter((ms) => ms !== undefined).filter((ms) => !isSkewed(ms));
  const dispatchMs = rightMs.length > 0 ? percentile(rightMs, 0.5) : ASSUMED_DISPATCH_MS;
  const ofColdCalls = usualWaitsMs.every((ms) => ms === undefined) && coldOffsetsOf(histories);
  const ownOffsetsMs = ofColdCalls
    ? ofColdCalls.offsetsMs
    : usualWaitsMs.map((ms) => (ms === undefined ? undefined : isSkewed(ms) ? ms - dispatchMs : 0));
  const offsetsMs = distinctOffsets(ownOffsetsMs.filter((ms) => ms !== undefined));
  const createMs = usualCreateMs(histories, ownOffsetsMs, dispatchMs);

  histories.forEach(({ waitMs, initMs }, index) => {
    waitMs.forEach((recordedMs, call) => {
      const expectedMs = dispatchMs + (initMs[call] ? createMs : 0);
      const missOf = (offsetMs: number): number => Math.abs(recordedMs - offsetMs - expectedMs);
      const nearestMs = offsetsMs.reduce((a, b) => (missOf(b) < missOf(a) ? b : a));
      const ownMs = ownOffsetsMs[index] ?? nearestMs;
      const toleranceMs = JITTER_MS + (initMs[call] ? createMs / 2 : 0);
      const fitsOwn = missOf(ownMs) <= toleranceMs;
      const hasSpilled = !fitsOwn && (missOf(nearestMs) <= toleranceMs || recordedMs < ownMs);
      const alignedMs = recordedMs - (hasSpilled ? nearestMs : ownMs);
      // What is still negative ran on an invoker whose clock no function shows.
      waitMs[call] = alignedMs < -JITTER_MS ? expectedMs : Math.max(0, alignedMs);
    });
  });
  return {
    clockOffsetMs: Math.round(offsetsMs.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a))),
    clocksKnown: !ofColdCalls || ofColdCalls.areSure,
  };
}

function isSkewed(usualWaitMs: number): boolean {
  return usualWaitMs < 0 || usualWaitMs > MIN_LEAD_MS;
}

/** Undefined if the function says nothing of a clock. Queueing makes waits long too, but not alike. */
function usualWarmWaitMs({ waitMs, initMs }: FunctionHistory): number | undefined {
  const warmMs = waitMs.filter((_, call) => !initMs[call]);
  if (warmMs.length === 0) return undefined;
  const medianMs = percentile(warmMs, 0.5);
  if (medianMs <= MIN_LEAD_MS) return medianMs;
  const alike = warmMs.filter((ms) => Math.abs(ms - medianMs) <= JITTER_MS).length;
  const shorter = waitMs.filter((ms) => ms < medianMs - JITTER_MS).length;
  if (alike >= Math.max(MIN_WARM_CALLS, warmMs.length / 2) && shorter <= waitMs.length / 3) {
    return medianMs;
  }
  // Its quickest calls can still show a clock that is right, or behind.
  const shortestMs = percentile(warmMs, 0.05);
  return shortestMs <= MIN_LEAD_MS ? shortestMs : undefined;
}

/** The busiest functions come first, and so theirs are kept. */
function distinctOffsets(offsetsMs: readonly number[]): number[] {
  const distinct: number[] = [];
  for (const offsetMs of offsetsMs) {
    const isKnown = distinct.some((knownMs) => Math.abs(knownMs - offsetMs) <= JITTER_MS);
    if (!isKnown && distinct.length < MAX_CLOCKS) distinct.push(offsetMs);
  }
  return distinct;
}

/**
 * Without warm calls, only a clock that is behind shows, by waits below zero. One that is ahead looks
 * like a slow start, so waits that differ widely between functions leave the clocks in doubt.
 */
function coldOffsetsOf(histories: readonly FunctionHistory[]): {
  offsetsMs: number[];
  areSure: boolean;
} {
  const shortWaitsMs = histories.map(({ waitMs }) => percentile(waitMs, 0.25));
  const possibleMs = shortWaitsMs.filter((ms) => ms >= 0);
  const usualMs =
    possibleMs.length > 0 ? percentile(possibleMs, 0.25) : ASSUMED_DISPATCH_MS + ASSUMED_CREATE_MS;
  return {
    offsetsMs: shortWaitsMs.map((ms) => (ms < 0 ? ms - usualMs : 0)),
    areSure: possibleMs.every((ms) => ms <= usualMs + CREATE_SPREAD_MS),
  };
}

function usualCreateMs(
  histories: readonly FunctionHistory[],
  offsetsMs: readonly (number | undefined)[],
  dispatchMs: number,
): number {
  const createsMs = histories
    .flatMap(({ waitMs, initMs }, index) =>
      waitMs.filter((_, call) => initMs[call]).map((ms) => ms - offsetsMs[index]! - dispatchMs),
    )
    .filter((ms) => ms > 0);
  return createsMs.length > 0 ? percentile(createsMs, 0.5) : ASSUMED_CREATE_MS;
}
