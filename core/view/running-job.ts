import type { Job } from './cpu-sharing';
import type { FunctionDemand } from './function-demands';

/** A call that has outlasted its estimate is taken to need this share of it again. */
const OVERDUE_SHARE = 0.1;
/** How far off the end of a start-up may be guessed, as a share of it. */
const START_ERROR_SHARE = 0.25;

/** What a function's times are multiplied by on one invoker, before its pace and contention. */
export interface TimeScale {
  readonly run: number;
  readonly start: number;
}

export const UNSCALED: TimeScale = { run: 1, start: 1 };

/** A call's progress, in the time that it would have taken alone on an average invoker. */
export class RunningJob implements Job {
  threads: number;
  startLeftMs: number;
  runLeftMs: number;
  startDoneMs = 0;
  runDoneMs = 0;
  /** The time on the clock that each phase has taken. */
  startSpentMs = 0;
  runSpentMs = 0;
  /** Of `runSpentMs`, the part since the last sample. */
  runSinceSampleMs = 0;
  /** When its deadline ends, on the clock. */
  dueAtMs = Infinity;

  constructor(
    readonly demand: FunctionDemand,
    readonly weight: number,
    readonly cold: boolean,
    readonly scale: TimeScale,
  ) {
    this.threads = demand.threads;
    this.startLeftMs = cold ? scale.start * demand.startMs.value : 0;
    this.runLeftMs = scale.run * demand.runMs.value;
  }

  /** `rate` is its speed during `elapsedMs`, in which it stays in one phase. */
  advance(elapsedMs: number, rate: number): void {
    const doneMs = elapsedMs * rate;
    const { demand, scale } = this;
    if (this.startLeftMs > 0) {
      this.startDoneMs += doneMs;
      this.startSpentMs += elapsedMs;
      const leftMs = scale.start * demand.startMs.value - this.startDoneMs;
      this.startLeftMs = leftMs > 0.01 ? leftMs : 0;
    } else {
      this.runDoneMs += doneMs;
      this.runSpentMs += elapsedMs;
      this.runSinceSampleMs += elapsedMs;
    }
    const runMs = scale.run * demand.runMs.value;
    const overdueMs = OVERDUE_SHARE * Math.max(runMs, this.runDoneMs);
    this.runLeftMs = Math.max(runMs - this.runDoneMs, overdueMs);
    this.threads = demand.threads;
  }

  /** How much of the last interval it may have spent in its other phase, as a variance. */
  phaseDoubt(intervalMs: number): number {
    if (!this.cold) return 0;
    if (this.demand.startMs.count === 0) return 1;
    const errorMs = START_ERROR_SHARE * (this.startSpentMs + this.startLeftMs);
    const awayMs = this.startLeftMs + Math.max(0, this.runSpentMs - intervalMs);
    const square = (awayMs * awayMs) / (errorMs * errorMs);
    return 0.25 / (1 + square * square);
  }
}
