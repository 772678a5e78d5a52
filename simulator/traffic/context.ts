import type { Workload } from '../../workloads/workload';
import type { ResultSink } from './traffic';

export interface PlayedWorkload {
  /** Its own calls and those of its context together, from time 0. */
  readonly workload: Workload;
  /** By a simulated call's id: its index in the workload's own arrivals, or -1 if it is context. */
  readonly ownIndexes: readonly number[];
}

export function withContext(workload: Workload): PlayedWorkload {
  const { functions, arrivals, context = [], warmUpMs = 0 } = workload;
  const all = [
    ...context.map((arrival) => ({ arrival, index: -1 })),
    ...arrivals.map((arrival, index) => ({ arrival, index })),
  ].sort((a, b) => a.arrival.atMs - b.arrival.atMs);
  const shiftMs = Math.max(0, -all[0]!.arrival.atMs);
  return {
    workload: {
      functions,
      warmUpMs: shiftMs + warmUpMs,
      arrivals: all.map(({ arrival }) => ({ ...arrival, atMs: arrival.atMs + shiftMs })),
    },
    ownIndexes: all.map(({ index }) => index),
  };
}

/** Passes on the results of the workload's own calls only. */
export function ownResultsTo(sink: ResultSink, { ownIndexes }: PlayedWorkload): ResultSink {
  return (result) => {
    if (ownIndexes[Number(result.callId)]! >= 0) sink(result);
  };
}
