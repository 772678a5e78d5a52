import { z } from 'zod';
import { RecentMap } from '../../lib/recent-map';
import { containerKeyOf } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import { CallPattern } from './call-pattern';
import { MEMORY_CALLS, Yardstick } from './confirmed-pace';

/** A function that has been dropped is learned again from its next calls. */
export const MAX_FUNCTIONS = 40_000;
/** What a function is taken to need before the cluster has run any. */
const FIRST_GUESS = { runMs: 1000, startMs: 1500, threads: 2 };
/** How fast the typical function follows the real ones. */
const TYPICAL_GAIN = 0.1;
/** Above 0, so that a function that only waits still has a rate. */
const MIN_THREADS = 0.001;
const FIRST_THREADS_VARIANCE = 25;
/** A function's threads may drift by this share with each sample that it is in. */
const THREADS_DRIFT = 0.02;
/** A sample that is off by this many variances makes nothing surer. */
const SURPRISING_VARIANCES = 4;

const estimateSchema = z.object({
  count: z.int().nonnegative(),
  value: z.number().positive(),
  spread: z.number().nonnegative().optional(),
});

export const learnedDemandsSchema = z.object({
  typical: z.object({
    runMs: z.number().positive(),
    startMs: z.number().positive(),
    threads: z.number().positive(),
  }),
  functions: z.array(
    z.object({
      name: z.string(),
      runMs: estimateSchema,
      startMs: estimateSchema,
      threads: z.number().positive(),
      threadsVariance: z.number().nonnegative(),
    }),
  ),
});

type LearnedDemands = z.infer<typeof learnedDemandsSchema>;

/** A running mean that says what is typical until it has a value of its own. */
export class Estimate {
  count = 0;
  /** The same times, apart from the paces that `value` has been corrected by. */
  readonly yardstick = new Yardstick();
  private own = 0;

  constructor(private readonly typical: { value: number }) {}

  get value(): number {
    return this.count === 0 ? this.typical.value : this.own;
  }

  add(value: number): void {
    this.own += (value - this.own) / Math.min(++this.count, MEMORY_CALLS);
    this.typical.value *= (value / this.typical.value) ** TYPICAL_GAIN;
  }

  learned(): z.infer<typeof estimateSchema> {
    return { count: this.count, value: this.value, spread: this.yardstick.spread };
  }

  restore({ count, value, spread }: z.infer<typeof estimateSchema>): void {
    this.count = count;
    this.own = value;
    this.yardstick.restore(count, value, spread);
  }
}

/** An offline profile on one class of hardware. Its times are multiples of the function's own. */
export interface HardwareDemand {
  readonly runRatio: number;
  readonly startRatio: number;
  readonly energyJoules: number | undefined;
}

/** What a function would take alone on an invoker of average speed, and how often it is called. */
export class FunctionDemand {
  readonly runMs: Estimate;
  readonly startMs: Estimate;
  threadsVariance = FIRST_THREADS_VARIANCE;
  /** How many of its containers, busy or idle, each invoker has, by id; and their sum. */
  readonly containersByInvoker = new Map<number, number>();
  containers = 0;
  lastInvokerId: number | undefined = undefined;
  /** Only from an offline profile, as is the longest of its run times. */
  byHardware: ReadonlyMap<string, HardwareDemand> | undefined = undefined;
  profiledWorstRunMs: number | undefined = undefined;
  /** Of a workflow's stage, once it is known: how many calls share the work of one run. */
  width: number | undefined = undefined;
  private hostCursor: Iterator<number, undefined> | undefined = undefined;
  private ownThreads = NaN;
  private lastArrivalMs = NaN;
  private gapMs = NaN;

  constructor(private readonly typical: Typical) {
    this.runMs = new Estimate(typical.runMs);
    this.startMs = new Estimate(typical.startMs);
  }

  /** The run time that a QoS class multiplies to get a deadline. */
  get worstRunMs(): number {
    return this.profiledWorstRunMs ?? this.runMs.value;
  }

  /** The cores that a run keeps busy. */
  get threads(): number {
    return Number.isNaN(this.ownThreads) ? this.typical.threads : this.ownThreads;
  }

  set threads(threads: number) {
    this.ownThreads = Math.max(MIN_THREADS, threads);
  }

  /**
   * A Kalman step, for a sample in which `share` calls ran on average, with that error and its
   * variance.
   */
  adjustThreads(share: number, error: number, variance: number): void {
    const gain = (share * this.threadsVariance) / variance;
    const surprise = Math.min(1, (error * error) / variance / SURPRISING_VARIANCES);
    this.threads += gain * error;
    this.threadsVariance *= 1 - Math.min(1, gain * share) * (1 - surprise);
    this.threadsVariance += (THREADS_DRIFT * (this.threads + 0.1)) ** 2;
    this.typical.threads +=
      TYPICAL_GAIN * Math.min(1, share) * (this.threads - this.typical.threads);
  }

  /** Rescales `runMs`, so that it is still the time of one call at the new width. */
  setWidth(width: number): void {
    const { count, value } = this.runMs;
    if (count > 0) this.runMs.restore({ count, value: (value * (this.width ?? width)) / width });
    this.width = width;
  }

  countContainer(invokerId: number, change: 1 | -1): void {
    const count = (this.containersByInvoker.get(invokerId) ?? 0) + change;
    // Below 0 only if this function was dropped and met again while it had containers.
    if (count < 0) return;
    if (count === 0) this.containersByInvoker.delete(invokerId);
    else this.containersByInvoker.set(invokerId, count);
    this.containers += change;
  }

  /** The ids of the invokers with its containers; if they are too many, the next few in turn. */
  someHosts(limit: number): Iterable<number> {
    if (this.containersByInvoker.size <= limit) {
      this.hostCursor = undefined;
      return this.containersByInvoker.keys();
    }
    const ids: number[] = [];
    while (ids.length < limit) {
      const id = this.hostCursor?.next().value;
      if (id === undefined) this.hostCursor = this.containersByInvoker.keys();
      else ids.push(id);
    }
    return ids;
  }

  noteArrival(nowMs: number): void {
    const gapMs = Math.max(1, nowMs - this.lastArrivalMs);
    this.gapMs = Number.isNaN(this.gapMs) ? gapMs : 0.8 * this.gapMs + 0.2 * gapMs;
    this.lastArrivalMs = nowMs;
  }

  /** Falls while the function is silent. */
  callsPerMs(nowMs: number): number {
    if (Number.isNaN(this.lastArrivalMs)) return 0;
    const usualGapMs = this.gapMs || 4 * (this.runMs.value + this.startMs.value);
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
  private readonly byName = new RecentMap<FunctionDemand>(MAX_FUNCTIONS);
  private readonly patterns = new RecentMap<CallPattern>(MAX_FUNCTIONS);
  /** These must outlast a pattern that is dropped. The invokers' memory bounds them. */
  private readonly containersByKey = new Map<string, number>();
  private firstArrivalMs: number | undefined = undefined;
  private readonly typical: Typical = {
    runMs: { value: FIRST_GUESS.runMs },
    startMs: { value: FIRST_GUESS.startMs },
    threads: FIRST_GUESS.threads,
  };

  get typicalRunMs(): number {
    return this.typical.runMs.value;
  }

  /** While it stays the same, `of` gives the same object for a name. */
  get generation(): number {
    return this.byName.generation;
  }

  of(actionName: string): FunctionDemand {
    let demand = this.byName.get(actionName);
    if (!demand) this.byName.set(actionName, (demand = new FunctionDemand(this.typical)));
    return demand;
  }

  patternOf(action: Action): CallPattern {
    const key = containerKeyOf(action);
    let pattern = this.patterns.get(key);
    if (!pattern) this.patterns.set(key, (pattern = new CallPattern()));
    return pattern;
  }

  noteArrival(action: Action, nowMs: number): void {
    this.firstArrivalMs ??= nowMs;
    this.of(action.name).noteArrival(nowMs);
    this.patternOf(action).noteArrival(nowMs, Math.max(0, nowMs - this.firstArrivalMs));
  }

  countContainer(action: Action, invokerId: number, change: 1 | -1): void {
    this.of(action.name).countContainer(invokerId, change);
    const key = containerKeyOf(action);
    const count = (this.containersByKey.get(key) ?? 0) + change;
    if (count > 0) this.containersByKey.set(key, count);
    else this.containersByKey.delete(key);
  }

  /** Those in the whole cluster that its calls could use, busy or idle. */
  containersOf(action: Action): number {
    return this.containersByKey.get(containerKeyOf(action)) ?? 0;
  }

  learned(): LearnedDemands {
    const functions = this.byName.entries().flatMap(([name, demand]) => learnedOf(name, demand));
    return { typical: this.learnedTypical(), functions };
  }

  learnedTypical(): LearnedDemands['typical'] {
    const { runMs, startMs, threads } = this.typical;
    return { runMs: runMs.value, startMs: startMs.value, threads };
  }

  restore({ typical, functions }: LearnedDemands): void {
    for (const { name, runMs, startMs, threads, threadsVariance } of functions) {
      const demand = Object.assign(this.of(name), { threads, threadsVariance });
      // A function with a profile for each hardware keeps that profile's times, which its ratios
      // refer to.
      if (demand.byHardware) continue;
      demand.runMs.restore(runMs);
      demand.startMs.restore(startMs);
    }
    this.typical.runMs.value = typical.runMs;
    this.typical.startMs.value = typical.startMs;
    this.typical.threads = typical.threads;
  }
}

/** Empty if nothing is known of the function. */
export function learnedOf(name: string, demand: FunctionDemand): LearnedDemands['functions'] {
  const { runMs, startMs, threads, threadsVariance } = demand;
  if (runMs.count + startMs.count === 0) return [];
  return [{ name, runMs: runMs.learned(), startMs: startMs.learned(), threads, threadsVariance }];
}
