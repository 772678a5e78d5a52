import { NO_INVOKER, type MeasuredCall } from '../../core/episodes/call-result';
import type { MoveKind } from '../../core/workflows/workflow-state';
import { sum } from '../../lib/statistics';
import type { EpisodeRecorder } from '../comparison';

export type Point = readonly [x: number, y: number];

const BINS_PER_DECADE = 30;
/** From 1 ms to more than a day. */
const TIME_BINS = 8 * BINS_PER_DECADE + 1;
const MAX_IN_FLIGHT_STEPS = 320;
const RUNS_SHOWN = 1000;

export interface RunPoint {
  readonly run: number;
  readonly quotient: number;
  readonly move: MoveKind;
}

/** What the charts show of one policy, in a size that does not grow with the number of calls. */
export class PolicySeries {
  private readonly callsByFct = new Float64Array(TIME_BINS);
  private readonly callsByDelay = new Float64Array(TIME_BINS);
  private readonly callsByRank: number[] = [];
  private readonly flights = new CallsInFlight();
  private firstRuns: MeasuredCall[] = [];

  record(episode: number): Required<EpisodeRecorder> {
    const callsByInvoker = new Map<number, number>();
    return {
      add: (call) => {
        const { arrivedMs, fctMs, warmRunMs, invoker } = call;
        this.callsByFct[binOf(fctMs)]!++;
        if (warmRunMs !== undefined) this.callsByDelay[binOf(fctMs - warmRunMs)]!++;
        callsByInvoker.set(invoker, (callsByInvoker.get(invoker) ?? 0) + 1);
        if (episode > 0) return;
        this.flights.add(arrivedMs, arrivedMs + fctMs);
        if (call.run && this.firstRuns.push(call) > 2 * RUNS_SHOWN) this.trimRuns();
      },
      // Invokers are counted by rank and not by id. Hashing's home invokers change with each
      // episode, so by id its load would look even.
      end: () => {
        callsByInvoker.delete(NO_INVOKER);
        [...callsByInvoker.values()]
          .sort((a, b) => b - a)
          .forEach(
            (calls, rank) => (this.callsByRank[rank] = (this.callsByRank[rank] ?? 0) + calls),
          );
      },
    };
  }

  /** Seconds, and the percentage of calls that took no longer. */
  distribution(): Point[] {
    return cumulative(this.callsByFct).map(([ms, share]) => [ms / 1000, 100 * share]);
  }

  /** Milliseconds, and the percentage of calls with more added delay. That is never zero. */
  tail(): Point[] {
    return cumulative(this.callsByDelay)
      .slice(0, -1)
      .map(([ms, share]) => [ms, 100 * (1 - share)]);
  }

  /** Seconds into the first episode, and the calls in flight then. */
  inFlight(): Point[] {
    return this.flights.points();
  }

  /** An invoker's rank in its episode, from 1 for the busiest, and its percentage of the calls. */
  load(): Point[] {
    const allCalls = sum(this.callsByRank);
    return this.callsByRank.map((calls, rank) => [rank + 1, (100 * calls) / allCalls]);
  }

  /** Of a workflow, in the first episode. */
  runs(): RunPoint[] {
    this.trimRuns();
    return this.firstRuns.map(({ fctMs, deadlineMs, run }, index) => {
      return { run: index + 1, quotient: fctMs / deadlineMs!, move: run!.move };
    });
  }

  private trimRuns(): void {
    this.firstRuns = this.firstRuns.sort((a, b) => a.arrivedMs - b.arrivedMs).slice(0, RUNS_SHOWN);
  }
}

function binOf(ms: number): number {
  return Math.min(Math.ceil(BINS_PER_DECADE * Math.log10(Math.max(1, ms))), TIME_BINS - 1);
}

/** The upper edge of each bin in milliseconds, and the share of the calls up to there. */
function cumulative(bins: Float64Array): Point[] {
  const allCalls = sum(bins);
  const points: Point[] = [];
  let calls = 0;
  const first = Math.max(0, bins.findIndex((count) => count > 0) - 1);
  for (let bin = first; calls < allCalls; bin++) {
    calls += bins[bin]!;
    points.push([10 ** (bin / BINS_PER_DECADE), calls / allCalls]);
  }
  return points;
}

/** The episode's length is not known beforehand, so the steps double whenever it outgrows them. */
class CallsInFlight {
  private changes = new Float64Array(MAX_IN_FLIGHT_STEPS + 1);
  private stepMs = 1;
  private lastMs = 1;

  add(fromMs: number, untilMs: number): void {
    this.lastMs = Math.max(this.lastMs, fromMs, untilMs);
    while (this.stepAt(this.lastMs) > MAX_IN_FLIGHT_STEPS) this.doubleSteps();
    this.changes[this.stepAt(fromMs)]!++;
    this.changes[this.stepAt(untilMs)]!--;
  }

  points(): Point[] {
    let calls = 0;
    return Array.from(this.changes.subarray(0, this.stepAt(this.lastMs) + 1), (change, step) => [
      (step * this.stepMs) / 1000,
      (calls += change),
    ]);
  }

  private stepAt(ms: number): number {
    return Math.ceil(ms / this.stepMs);
  }

  private doubleSteps(): void {
    const merged = new Float64Array(this.changes.length);
    this.changes.forEach((change, step) => (merged[Math.ceil(step / 2)]! += change));
    this.changes = merged;
    this.stepMs *= 2;
  }
}
