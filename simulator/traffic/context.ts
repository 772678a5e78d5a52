import type { Workload } from '../../workloads/workload';

export interface PlayedWorkload {
  /** Its own calls and those of its context together, from time 0. */
  readonly workload: Workload;
  /** How much later than in the workload itself everything happens. */
  readonly shiftMs: number;
  /** By a simulated call's id: its index in the workload's own arrivals, or -1 if it is context. */
  readonly ownIndexes: readonly number[];
}

export function withContext({ functions, arrivals, context = [] }: Workload): PlayedWorkload {
  const all = [
    ...context.map((arrival) => ({ arrival, index: -1 })),
    ...arrivals.map((arrival, index) => ({ arrival, index })),
  ].sort((a, b) => a.arrival.atMs - b.arrival.atMs);
  const shiftMs = Math.max(0, -all[0]!.arrival.atMs);
  return {
    workload: {
      functions,
      arrivals: all.map(({ arrival }) => ({ ...arrival, atMs: arrival.atMs + shiftMs })),
    },
    shiftMs,
    ownIndexes: all.map(({ index }) => index),
  };
}
