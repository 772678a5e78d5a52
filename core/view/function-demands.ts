const MAX_FUNCTIONS = 50_000;
const MEMORY_CALLS = 10;
/** What a function is taken to need before the cluster has run any. */
const FIRST_GUESS = { runMs: 1000, startMs: 1500, threads: 2 };
/** How fast the typical function follows the real ones. */
const TYPICAL_GAIN = 0.1;
/** Of what is learned about one function's threads, the share that is taken to hold for all. */
const SHARED_THREAD_SHARE = 0.3;
const MIN_THREADS = 0.02;

/** A running mean that says what is typical until it has a value of its own. */
class Estimate {
  count = 0;
  private own = 0;

  constructor(private readonly typical: { value: number }) {}

  get value(): number {
    return this.count === 0 ? this.typical.value : this.own;
  }

  add(value: number): void {
    this.own += (value - this.own) / Math.min(++this.count, MEMORY_CALLS);
    this.typical.value *= (value / this.typical.value) ** TYPICAL_GAIN;
  }
}

/** What a function would take alone on an invoker of average speed, and how often it is called. */
export class FunctionDemand {
  readonly runMs: Estimate;
  readonly startMs: Estimate;
  private threadsAboveTypical = 0;
  private lastArrivalMs: number | undefined = undefined;
  private gapMs: number | undefined = undefined;

  constructor(private readonly typical: Typical) {
    this.runMs = new Estimate(typical.runMs);
    this.startMs = new Estimate(typical.startMs);
  }

  /** The cores that a run keeps busy. */
  get threads(): number {
    return Math.max(MIN_THREADS, this.typical.threads + this.threadsAboveTypical);
  }

  adjustThreads(change: number): void {
    const threads = Math.max(MIN_THREADS, this.threads + change);
    const shared = SHARED_THREAD_SHARE * (threads - this.threads);
    this.typical.threads = Math.max(MIN_THREADS, this.typical.threads + shared);
    this.threadsAboveTypical = threads - this.typical.threads;
  }

  noteArrival(nowMs: number): void {
    if (this.lastArrivalMs !== undefined) {
      const gapMs = Math.max(1, nowMs - this.lastArrivalMs);
      this.gapMs = this.gapMs === undefined ? gapMs : 0.8 * this.gapMs + 0.2 * gapMs;
    }
    this.lastArrivalMs = nowMs;
  }

  /** Falls while the function is silent. */
  callsPerMs(nowMs: number): number {
    if (this.lastArrivalMs === undefined) return 0;
    const usualGapMs = this.gapMs ?? 4 * (this.runMs.value + this.startMs.value);
    return 1 / Math.max(usualGapMs, nowMs - this.lastArrivalMs);
  }
}

interface Typical {
  readonly runMs: { value: number };
  readonly startMs: { value: number };
  threads: number;
}

/** A function that has never been seen is taken to be like those that have. */
export class FunctionDemands {
  private readonly byName = new Map<string, FunctionDemand>();
  private readonly typical: Typical = {
    runMs: { value: FIRST_GUESS.runMs },
    startMs: { value: FIRST_GUESS.startMs },
    threads: FIRST_GUESS.threads,
  };

  get typicalRunMs(): number {
    return this.typical.runMs.value;
  }

  of(actionName: string): FunctionDemand {
    let demand = this.byName.get(actionName);
    if (!demand) {
      if (this.byName.size >= MAX_FUNCTIONS) this.byName.delete(this.byName.keys().next().value!);
      this.byName.set(actionName, (demand = new FunctionDemand(this.typical)));
    }
    return demand;
  }
}
