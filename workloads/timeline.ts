/**
 * The further columns that `import` writes in each row of its trace, with their names there. Times
 * are in ms.
 */
export const DETAIL_COLUMNS = {
  /** These four are what the call's record says. `initMs` is 0 for a warm call. */
  waitMs: 'wait_ms',
  initMs: 'init_ms',
  runMs: 'run_ms',
  statusCode: 'status',
  /** The others are what the simulator plays; `Arrival` describes them. */
  runFactor: 'run_factor',
  delayMs: 'delay_ms',
  createDelayMs: 'create_delay_ms',
} as const;

export type Detail = keyof typeof DETAIL_COLUMNS;
export const DETAILS = Object.keys(DETAIL_COLUMNS) as Detail[];
export type Details = Record<Detail, Float32Array>;

/** Recorded calls in order of arrival. They are kept in columns, as there can be millions. */
export interface Timeline {
  /** From the first call. */
  readonly arrivedMs: Float64Array;
  readonly functionIndex: Uint32Array;
  /** The indexes of each function's calls. */
  readonly callsOf: readonly (readonly number[])[];
  readonly details?: Details;
}

export type DetailedTimeline = Required<Timeline>;

/** One function's calls, in any order. A detail that is missing is 0. */
export interface CallColumns extends Partial<Record<Detail, readonly number[]>> {
  readonly arrivedMs: readonly number[];
}

export function timelineOf(functions: readonly CallColumns[], hasDetails: true): DetailedTimeline;
export function timelineOf(functions: readonly CallColumns[], hasDetails: boolean): Timeline;
export function timelineOf(functions: readonly CallColumns[], hasDetails: boolean): Timeline {
  const calls = functions.reduce((total, { arrivedMs }) => total + arrivedMs.length, 0);
  const joined = (
    columnOf: (own: CallColumns, index: number) => ArrayLike<number>,
  ): Float64Array => {
    const all = new Float64Array(calls);
    let filled = 0;
    functions.forEach((own, index) => {
      all.set(columnOf(own, index), filled);
      filled += own.arrivedMs.length;
    });
    return all;
  };
  const order = orderOf(joined((own) => own.arrivedMs));
  const sorted = (columnOf: Parameters<typeof joined>[0]): Float64Array => {
    const all = joined(columnOf);
    return new Float64Array(calls).map((_, call) => all[order[call]!]!);
  };
  const functionIndex = new Uint32Array(sorted((own, index) => own.arrivedMs.map(() => index)));
  const callsOf = functions.map((): number[] => []);
  functionIndex.forEach((index, call) => callsOf[index]!.push(call));
  const timeline = { arrivedMs: sorted((own) => own.arrivedMs), functionIndex, callsOf };
  if (!hasDetails) return timeline;
  const columns = DETAILS.map((name) => [name, new Float32Array(sorted((own) => own[name] ?? []))]);
  return { ...timeline, details: Object.fromEntries(columns) as Details };
}

/** The indexes that would sort `values`. */
export function orderOf(values: Float64Array): Uint32Array {
  return new Uint32Array(values.length)
    .map((_, index) => index)
    .sort((a, b) => values[a]! - values[b]! || a - b);
}

/** How many of the ascending values are below `value`. */
export function countBelow(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** When the call's `/init` began, or its run if it was warm. */
export function startMsOf({ arrivedMs, details }: DetailedTimeline, call: number): number {
  return arrivedMs[call]! + details.waitMs[call]!;
}

export function endMsOf(timeline: DetailedTimeline, call: number): number {
  const { initMs, runMs } = timeline.details;
  return startMsOf(timeline, call) + initMs[call]! + runMs[call]!;
}

/** The calls from index `first` up to, but without, `end`. */
export interface Span {
  readonly first: number;
  readonly end: number;
}

/** The calls of each window that has any. */
export function windowsOf({ arrivedMs }: Timeline, windowMs: number): Span[] {
  const windows: Span[] = [];
  for (let first = 0; first < arrivedMs.length;) {
    const endMs = (Math.floor(arrivedMs[first]! / windowMs) + 1) * windowMs;
    const end = Math.max(first + 1, countBelow(arrivedMs, endMs));
    windows.push({ first, end });
    first = end;
  }
  return windows;
}

export function callsIn({ first, end }: Span): number[] {
  return Array.from({ length: end - first }, (_, offset) => first + offset);
}
