import { sum } from '../../lib/statistics';

export const MINUTE_MS = 60_000;
export const MINUTE_US = 60_000_000;
const MIN_REGULAR_MINUTES = 4;
/** A timer near the turn of a minute now and then falls into the next one. */
const MIN_REGULAR_SHARE = 0.8;

/** One function's calls. Only minutes that have any are listed, since most have none. */
export interface Series {
  /** Ascending, from the start of the trace. */
  readonly minutes: Uint32Array;
  /** The calls in each of those minutes. */
  readonly counts: Uint32Array;
  /** For each call in order, when in its minute it came, if the trace says so. */
  readonly offsetsUs?: Uint32Array;
  /**
   * The run time of each call if there are `offsetsUs`, and otherwise the mean of each listed
   * minute. It is NaN where the trace has a gap.
   */
  readonly runsMs?: Float32Array;
}

/** The same number of calls comes after the same pause, again and again. */
export interface Rhythm {
  readonly periodMinutes: number;
  readonly calls: number;
}

export function seriesOfCounts(callsByMinute: Uint32Array): Series {
  const minutes = new Uint32Array(callsByMinute.length);
  let listed = 0;
  callsByMinute.forEach((calls, minute) => {
    if (calls > 0) minutes[listed++] = minute;
  });
  const active = minutes.slice(0, listed);
  return { minutes: active, counts: active.map((minute) => callsByMinute[minute]!) };
}

/** `startsUs` ascend. */
export function seriesOfCalls(startsUs: Float64Array, runsMs?: Float32Array): Series {
  const [minutes, counts]: [number[], number[]] = [[], []];
  for (const startUs of startsUs) {
    const minute = Math.floor(startUs / MINUTE_US);
    if (minute !== minutes.at(-1)) counts[minutes.push(minute) - 1] = 0;
    counts[counts.length - 1]!++;
  }
  const offsetsUs = Uint32Array.from(startsUs, (startUs) => startUs % MINUTE_US);
  return {
    minutes: Uint32Array.from(minutes),
    counts: Uint32Array.from(counts),
    offsetsUs,
    runsMs,
  };
}

export function busiestMinuteOf({ counts }: Series): number {
  return counts.reduce((most, calls) => Math.max(most, calls), 0);
}

/**
 * Multiplies the calls of every minute by one factor, which keeps the series' shape, and cuts what
 * is still above `maxCalls`. Fractions of a call are carried forward. Calls that have their own times
 * can only be thinned.
 */
export function scaled(series: Series, factor: number, maxCalls: number): Series {
  if (factor === 1 && busiestMinuteOf(series) <= maxCalls) return series;
  const { minutes, counts, offsetsUs, runsMs } = series;
  let dueCalls = 0;
  const kept = counts.map(
    (count) => -Math.round(dueCalls) + Math.round((dueCalls += Math.min(maxCalls, count * factor))),
  );
  const keptCalls = offsetsUs && evenlyChosen(counts, kept);
  const isListed = (_: number, index: number): boolean => kept[index]! > 0;
  const isKept = (_: number, call: number): boolean => keptCalls![call] === 1;
  return {
    minutes: minutes.filter(isListed),
    counts: kept.filter(isListed),
    offsetsUs: offsetsUs?.filter(isKept),
    runsMs: runsMs?.filter(offsetsUs ? isKept : isListed),
  };
}

/** For each call in order, 1 if it is among those that its minute keeps. */
function evenlyChosen(counts: Uint32Array, kept: Uint32Array): Uint8Array {
  const chosen = new Uint8Array(sum(counts));
  let first = 0;
  counts.forEach((count, index) => {
    const gap = count / kept[index]!;
    for (let nth = 0; nth < kept[index]!; nth++) chosen[first + Math.floor((nth + 0.5) * gap)] = 1;
    first += count;
  });
  return chosen;
}

/** Undefined unless nearly all of the series follows one rhythm, as a timer's does. */
export function rhythmOf({ minutes, counts }: Series): Rhythm | undefined {
  if (minutes.length < MIN_REGULAR_MINUTES) return undefined;
  const gaps = minutes.subarray(1).map((minute, before) => minute - minutes[before]!);
  const medianOf = (values: Uint32Array): number => values.slice().sort()[values.length >> 1]!;
  const [periodMinutes, calls] = [medianOf(gaps), medianOf(counts)];
  const inStep = sum(gaps.map((gap, at) => Number(gap === periodMinutes && counts[at] === calls)));
  return inStep >= MIN_REGULAR_SHARE * gaps.length ? { periodMinutes, calls } : undefined;
}
