import { percentile } from '../../lib/statistics';
import type { FunctionHistory } from './history';

/** The waits of warm calls that do not queue differ by no more than this. */
const JITTER_MS = 250;
/**
 * If an invoker's clock is ahead by less than this, that cannot be told from a slow delivery of the
 * call.
 */
export const MIN_LEAD_MS = 500;
const MIN_WARM_CALLS = 3;
const MAX_CLOCKS = 100;
/** The times to create the containers of different functions differ by no more than this. */
const CREATE_SPREAD_MS = 2000;
/** The waits to assume if no invoker's clock agrees with the controller's. */
export const ASSUMED_DISPATCH_MS = 15;
export const ASSUMED_CREATE_MS = 650;

export interface Clocks {
  /** The largest difference between an invoker's clock and the controller's. */
  readonly clockOffsetMs: number;
  /** False if some waits may be long only because a clock is ahead. */
  readonly clocksKnown: boolean;
}

/**
 * Corrects each call's wait, in place, for the offset of its invoker's clock. OpenWhisk's
 * `waitTime` starts on the controller's clock and ends on the invoker's, so it includes that
 * offset.
 *
 * A record does not name its invoker. But most of a function's calls run on its home invoker, so
 * the usual wait of its warm calls reveals that invoker's offset. A call that spilled over to
 * another invoker is given whichever known offset fits its wait best.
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
      // A wait that is still negative is from an invoker whose offset no function has revealed.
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

/**
 * Undefined if the function's waits reveal nothing about its invoker's clock. A long wait counts as
 * a clock's offset only if most waits are about as long, since queueing makes them vary.
 */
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
  // The function queues, but its shortest waits can still show a clock that is right or behind.
  const shortestMs = percentile(warmMs, 0.05);
  return shortestMs <= MIN_LEAD_MS ? shortestMs : undefined;
}

/**
 * Merges offsets that differ only by jitter. The busiest functions come first, so their values are
 * kept.
 */
function distinctOffsets(offsetsMs: readonly number[]): number[] {
  const distinct: number[] = [];
  for (const offsetMs of offsetsMs) {
    const isKnown = distinct.some((knownMs) => Math.abs(knownMs - offsetMs) <= JITTER_MS);
    if (!isKnown && distinct.length < MAX_CLOCKS) distinct.push(offsetMs);
  }
  return distinct;
}

/**
 * Estimates the offsets for a history that has no warm calls. A clock that is behind shows as a
 * negative wait. One that is ahead looks like a slow start, so the result is unsure if the waits
 * differ widely between functions.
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
