import type { Random } from '../../lib/random';
import { sum } from '../../lib/statistics';
import { countBelow } from '../timeline';
import type { Arrival } from '../workload';
import type { PlayedFunction } from './played-function';
import { MINUTE_MS, MINUTE_US } from './series';
import type { ServiceSettings } from './settings';

/** More than a minute's calls, and small enough that an offset times it is an exact number. */
const SLOTS = 2 ** 24;

export interface Stretch {
  readonly firstMinute: number;
  readonly minutes: number;
  /** The calls of its busiest minute, or more. */
  readonly maxCalls: number;
}

/** The calls of one minute. Each key holds an offset and a slot, so a native sort orders them. */
class MinuteOfCalls {
  length = 0;
  readonly keys: Float64Array;
  readonly functionIndexes: Uint32Array;
  readonly runFactors: Float32Array;

  constructor(capacity: number) {
    this.keys = new Float64Array(capacity);
    this.functionIndexes = new Uint32Array(capacity);
    this.runFactors = new Float32Array(capacity);
  }

  add(offsetUs: number, functionIndex: number, runFactor: number): void {
    const slot = this.length++;
    this.keys[slot] = Math.floor(offsetUs) * SLOTS + slot;
    this.functionIndexes[slot] = functionIndex;
    this.runFactors[slot] = runFactor;
  }
}

/** Walks through one function's series. */
class Caller {
  nextMinute: number;
  private listed: number;
  private call: number;

  constructor(
    private readonly played: PlayedFunction,
    private readonly functionIndex: number,
    firstMinute: number,
    /** Undefined unless its calls keep their place in the minute. */
    private readonly phaseUs: number | undefined,
  ) {
    const { minutes, counts, offsetsUs } = played.series;
    this.listed = countBelow(minutes, firstMinute);
    this.call = offsetsUs ? sum(counts.subarray(0, this.listed)) : 0;
    this.nextMinute = minutes[this.listed] ?? -1;
  }

  addNextMinute(calls: MinuteOfCalls, random: Random): void {
    const { series, runs } = this.played;
    const { factors, isDrawn } = runs;
    const { offsetsUs } = series;
    const count = series.counts[this.listed]!;
    for (let nth = 0; nth < count; nth++, this.call++) {
      let offsetUs: number;
      if (offsetsUs) offsetUs = offsetsUs[this.call]!;
      else if (this.phaseUs === undefined) offsetUs = random.uniform() * MINUTE_US;
      else offsetUs = (this.phaseUs + (nth * MINUTE_US) / count) % MINUTE_US;
      const own = offsetsUs ? this.call : this.listed;
      calls.add(
        offsetUs,
        this.functionIndex,
        factors[isDrawn ? random.index(factors.length) : own]!,
      );
    }
    this.nextMinute = series.minutes[++this.listed] ?? -1;
  }
}

/** Makes the stretch's arrivals a minute at a time, so that memory does not grow with its length. */
export function* arrivalsIn(
  functions: readonly PlayedFunction[],
  { firstMinute, minutes, maxCalls }: Stretch,
  timers: ServiceSettings['timers'],
  random: Random,
): Generator<Arrival, undefined> {
  const callers = functions.map((played, index) => {
    const phaseUs = { own: random.uniform() * MINUTE_US, zero: 0, random: undefined }[timers];
    return new Caller(played, index, firstMinute, played.isTimer ? phaseUs : undefined);
  });
  const calls = new MinuteOfCalls(maxCalls);
  for (let minute = 0; minute < minutes; minute++) {
    fill(calls, callers, firstMinute + minute, random);
    for (let nth = 0; nth < calls.length; nth++) {
      const key = calls.keys[nth]!;
      const offsetUs = Math.floor(key / SLOTS);
      const slot = key - offsetUs * SLOTS;
      yield {
        atMs: minute * MINUTE_MS + offsetUs / 1000,
        functionIndex: calls.functionIndexes[slot]!,
        runFactor: calls.runFactors[slot]!,
      };
    }
  }
}

function fill(
  calls: MinuteOfCalls,
  callers: readonly Caller[],
  minute: number,
  random: Random,
): void {
  calls.length = 0;
  for (const caller of callers)
    if (caller.nextMinute === minute) caller.addNextMinute(calls, random);
  calls.keys.subarray(0, calls.length).sort();
}
