import { sum } from '../../core/statistics';
import { MAX_INVOKERS, SCENARIO_VERSION } from '../scenario';
import type { ImportedFunction, ImportedFunctions } from './functions';

const MINUTE_MS = 60_000;
const WANTED_WINDOW_CALLS = 2000;
const MAX_WINDOW_CALLS = 20_000;
const MAX_WINDOW_MINUTES = 60;
/** Each episode is a window, and an interval needs several. */
const MIN_WINDOWS = 10;
const USUAL_INVOKER_MEMORY_MB = 2048;
/** Idle containers need memory too. */
const HEADROOM = 2;

/** An activation's record does not name its invoker, so the cluster is the user's to describe. */
export interface ClusterShape {
  readonly invokers?: number;
  readonly cores: number;
  readonly memoryMb?: number;
}

/** As a YAML file holds it. `trace` is the trace's path from that file. */
export function scenarioOfHistory(
  { functions, dispatchMs }: ImportedFunctions,
  shape: ClusterShape,
  trace: string,
): { invokers: { count: number; cores: number; memoryMb: number }[] } & Record<string, unknown> {
  const largestMb = Math.max(...functions.map(({ spec }) => spec.memoryMb));
  const { cores, memoryMb = Math.max(USUAL_INVOKER_MEMORY_MB, largestMb) } = shape;
  const loads = loadByMinute(functions);
  const peakMb = loads.reduce((peak, load) => Math.max(peak, load), 0);
  const enough = Math.min(MAX_INVOKERS, Math.max(2, Math.ceil((HEADROOM * peakMb) / memoryMb)));
  const callsPerMinute = sum(functions.map(({ history }) => history.runMs.length)) / loads.length;
  const minutes = Math.min(WANTED_WINDOW_CALLS / callsPerMinute, loads.length / MIN_WINDOWS);
  return {
    version: SCENARIO_VERSION,
    name: 'imported',
    description: "A cluster's own functions and traffic, from its activation records",
    invokers: [{ count: shape.invokers ?? enough, cores, memoryMb }],
    traffic: {
      trace,
      windowMinutes: Math.max(1, Math.min(MAX_WINDOW_MINUTES, Math.round(minutes))),
      msPerMinute: MINUTE_MS,
      calls: { min: 1, max: MAX_WINDOW_CALLS },
    },
    platform: { dispatchMs: dispatchMs && Math.min(MINUTE_MS, dispatchMs) },
    functions: functions.map(({ spec }) => spec),
  };
}

/** The mean megabytes that calls kept busy, for each minute in which any came. */
function loadByMinute(functions: readonly ImportedFunction[]): number[] {
  const loadsMb = new Map<number, number>();
  for (const { history, spec } of functions) {
    history.arrivedMs.forEach((arrivedMs, call) => {
      const minute = Math.floor(arrivedMs / MINUTE_MS);
      const busyShare = Math.min(1, (history.initMs[call]! + history.runMs[call]!) / MINUTE_MS);
      loadsMb.set(minute, (loadsMb.get(minute) ?? 0) + busyShare * spec.memoryMb);
    });
  }
  return [...loadsMb.values()];
}
