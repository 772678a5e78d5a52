import type { PlayedFunction } from './played-function';
import { MINUTE_MS } from './series';

/** What the functions ask of a cluster when every call is warm and alone. */
export interface Load {
  /** These three have a value for each minute of the trace. */
  readonly calls: Float64Array;
  readonly busyCores: Float64Array;
  readonly busyMb: Float64Array;
  /** One container for each function and caller, or as many as it keeps busy on average. */
  readonly oneEachMb: number;
}

export function loadOf(functions: readonly PlayedFunction[], traceMinutes: number): Load {
  const calls = new Float64Array(traceMinutes);
  const [busyCores, busyMb] = [calls.slice(), calls.slice()];
  let oneEachMb = 0;
  for (const { spec, series, runs } of functions) {
    const { threads, memoryMb, concurrency = 1, callers = 1 } = spec;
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
      containerMinutes += containers;
    });
    oneEachMb += memoryMb * Math.max(callers, containerMinutes / traceMinutes);
  }
  return { calls, busyCores, busyMb, oneEachMb };
}
