import type { PlayedFunction } from './played-function';
import { MINUTE_MS } from './series';

/** What the functions ask of a cluster when every call is warm and alone. */
export interface Load {
  /** These four have a value for each minute of the trace. */
  readonly calls: Float64Array;
  readonly busyCores: Float64Array;
  readonly busyMb: Float64Array;
  /** What starting containers would hold if each function needed one for every call, one at a time. */
  readonly startingMb: Float64Array;
  /** One container for each function and caller, or as many as it keeps busy on average. */
  readonly oneEachMb: number;
}

export function loadOf(functions: readonly PlayedFunction[], traceMinutes: number): Load {
  const calls = new Float64Array(traceMinutes);
  const [busyCores, busyMb, startingMb] = [calls.slice(), calls.slice(), calls.slice()];
  let oneEachMb = 0;
  for (const { spec, series, runs } of functions) {
    const { threads, memoryMb, createMs, initMs, concurrency = 1, callers = 1 } = spec;
    let [call, containerMinutes] = [0, 0];
    series.minutes.forEach((minute, index) => {
      const count = series.counts[index]!;
      let factors = 0;
      if (runs.isDrawn) factors = count;
      else if (!series.offsetsUs) factors = count * runs.factors[index]!;
      else for (const end = call + count; call < end; call++) factors += runs.factors[call]!;
      const running = (factors * runs.meanMs) / MINUTE_MS;
      // Calls share a container only while they overlap.
      const containers = Math.max(Math.min(1, running), running / concurrency);
      calls[minute]! += count;
      busyCores[minute]! += running * threads;
      busyMb[minute]! += containers * memoryMb;
      startingMb[minute]! += Math.min(1, (count * (createMs + initMs)) / MINUTE_MS) * memoryMb;
      containerMinutes += containers;
    });
    oneEachMb += memoryMb * Math.max(callers, containerMinutes / traceMinutes);
  }
  return { calls, busyCores, busyMb, startingMb, oneEachMb };
}
