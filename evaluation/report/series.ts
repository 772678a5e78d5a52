import type { MeasuredCall } from '../../core/episodes/call-result';
import { sum } from '../../lib/statistics';
import type { MoveKind } from '../../core/workflows/workflow-state';
import type { EpisodeResult } from '../comparison';

export type Point = readonly [x: number, y: number];

const BINS_PER_DECADE = 30;
/** From 1 ms to more than a day. */
const TIME_BINS = 8 * BINS_PER_DECADE + 1;
const IN_FLIGHT_STEPS = 240;
const RUNS_SHOWN = 1000;

export interface RunPoint {
  readonly run: number;
  readonly quotient: number;
  readonly move: MoveKind;
}

/** What the charts show of one policy, in a size that does not grow with the number of calls. */
export class PolicySeries {
  /** Seconds into the first episode, and the calls in flight then. */
  inFlight: Point[] = [];
  /** Of a workflow, in the first episode. */
  runs: RunPoint[] = [];
  private readonly callsByTimeBin = new Float64Array(TIME_BINS);
  private readonly callsByRank: number[] = [];

  add({ episode, calls }: Omit<EpisodeResult, 'policy'>): void {
    if (episode === 0) this.inFlight = callsInFlight(calls);
    if (episode === 0 && calls[0]?.run) this.runs = runPoints(calls);
    const callsByInvoker = new Map<number, number>();
    for (const { fctMs, invoker } of calls) {
      const bin = Math.ceil(BINS_PER_DECADE * Math.log10(Math.max(1, fctMs)));
      this.callsByTimeBin[Math.min(bin, TIME_BINS - 1)]!++;
      callsByInvoker.set(invoker, (callsByInvoker.get(invoker) ?? 0) + 1);
    }
    // Invokers are counted by rank and not by id. Hashing's home invokers change with each episode,
    // so by id its load would look even.
    [...callsByInvoker.values()]
      .sort((a, b) => b - a)
      .forEach((count, rank) => (this.callsByRank[rank] = (this.callsByRank[rank] ?? 0) + count));
  }

  /** Seconds, and the percentage of calls that took no longer. */
  distribution(): Point[] {
    const bins = this.callsByTimeBin;
    const allCalls = sum(bins);
    const points: Point[] = [];
    let calls = 0;
    const first = Math.max(0, bins.findIndex((count) => count > 0) - 1);
    for (let bin = first; calls < allCalls; bin++) {
      calls += bins[bin]!;
      points.push([10 ** (bin / BINS_PER_DECADE) / 1000, (100 * calls) / allCalls]);
    }
    return points;
  }

  /** An invoker's rank in its episode, from 1 for the busiest, and its percentage of the calls. */
  load(): Point[] {
    const allCalls = sum(this.callsByRank);
    return this.callsByRank.map((calls, rank) => [rank + 1, (100 * calls) / allCalls]);
  }
}

function runPoints(runs: readonly MeasuredCall[]): RunPoint[] {
  return runs
    .toSorted((a, b) => a.arrivedMs - b.arrivedMs)
    .slice(0, RUNS_SHOWN)
    .map(({ fctMs, deadlineMs, run }, index) => {
      return { run: index + 1, quotient: fctMs / deadlineMs!, move: run!.move };
    });
}

function callsInFlight(calls: readonly MeasuredCall[]): Point[] {
  const endMs = calls.reduce((last, call) => Math.max(last, call.arrivedMs + call.fctMs), 1);
  const stepAt = (ms: number): number => Math.ceil((ms / endMs) * IN_FLIGHT_STEPS);
  const changes = new Array<number>(IN_FLIGHT_STEPS + 1).fill(0);
  for (const { arrivedMs, fctMs } of calls) {
    changes[stepAt(arrivedMs)]!++;
    changes[stepAt(arrivedMs + fctMs)]!--;
  }
  let inFlight = 0;
  return changes.map((change, step) => [
    (endMs * step) / IN_FLIGHT_STEPS / 1000,
    (inFlight += change),
  ]);
}
