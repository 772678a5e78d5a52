import { parseInput } from '../../lib/input-error';
import { DEFAULT_IDLE_LIFETIME_MS } from '../../core/openwhisk/container-pool';
import { DEFAULT_MANAGED_FRACTION, poolSizes } from '../../core/openwhisk/invoker-pools';
import { mean, percentile, sum } from '../../lib/statistics';
import {
  measureHistory,
  type AlignedHistory,
  type MeasuredHistory,
} from '../../workloads/history/measured-history';
import type { Cluster } from '../../workloads/history/placements';
import { scenarioOfHistory, type Fit } from '../../workloads/history/scenario-of-history';
import { scenarioSchema, type Scenario } from '../../workloads/scenario';
import { callsIn, type Span } from '../../workloads/timeline';
import { findIncidents, fitIncidents } from './incidents';
import { recordedTimes, StockReplay, type CallTimes } from './stock-replay';

/** A longer history is fitted on this many pieces, spread evenly over it. */
const SAMPLE_PIECES = 3;
const PIECE_CALLS = 2000;
/** A short history is played several times, or the fit would follow one draw's luck. */
const MIN_PLAYED_CALLS = 1000;
const MAX_DRAWS = 4;
/** The upper ones are tight, so that no setting can stand in for queueing that the replay lacks. */
const BOUNDS = {
  dispatchFactor: [0.5, 6],
  createFactor: [0.2, 2],
  initFactor: [0.3, 2],
  runFactor: [0.6, 1.25],
  sharedHostCores: [1, 1024],
  removeMs: [30, 1200],
} as const;
const STEPS = [1.4, 1.1];
const MAX_SWEEPS_PER_STEP = 4;
/** Errors are in units of what is barely worth mending: this share of a time, or of all calls. */
const TIME_UNIT = 0.1;
const COLD_START_UNIT = 0.015;
const MEDIAN_UNIT = 0.3;
const FACTOR_UNIT = 0.7;
/** Below this, the search would only follow the luck of its draws. */
const NEGLIGIBLE_ERROR = 0.3;
/** A step must leave at most this share of the error, and a departure from the defaults less. */
const KEPT_BY_STEP = 0.95;
const KEPT_BY_DEPARTURE = 0.7;
const MAX_INVOKERS_ON_A_HOST = 16;
/** The stock manifest keeps two stem cells of 256 MB. */
const STEM_CELL_MB = [256, 512];

export interface FittedHistory {
  readonly measured: MeasuredHistory;
  readonly fit: Fit;
  readonly scenario: Scenario;
  readonly incidents: readonly Span[];
}

type Adjustable = keyof typeof BOUNDS;
const ADJUSTABLE = Object.keys(BOUNDS) as Adjustable[];

interface Trial {
  readonly fit: Fit;
  readonly error: number;
}

/** Searches for what the records leave open, until the replay under stock's rule is like them. */
export async function fitHistory(
  history: AlignedHistory,
  shape: Omit<Cluster, 'managedFraction'>,
  threads?: number,
): Promise<FittedHistory> {
  // With the other fraction there can be one more invoker to hash over, which moves every home.
  const usesAll = poolSizes(shape.count, DEFAULT_MANAGED_FRACTION).managed === shape.count;
  let best: (FittedHistory & Trial) | undefined;
  for (const managedFraction of usesAll ? [1] : [DEFAULT_MANAGED_FRACTION, 1]) {
    const measured = measureHistory(history, { ...shape, managedFraction }, threads);
    const fitted = await new HistoryFit(measured).run();
    if (!best || isWorthDeparting(fitted, best)) best = fitted;
    if (best.error < NEGLIGIBLE_ERROR) break;
  }
  await fitIncidents(best!.scenario, best!.measured.timeline, best!.incidents);
  return best!;
}

class HistoryFit {
  private readonly sample: Span[];
  private incidents: readonly Span[] = [];
  private readonly isInIncident: Uint8Array;

  constructor(private readonly measured: MeasuredHistory) {
    const { length } = measured.timeline.arrivedMs;
    this.isInIncident = new Uint8Array(length);
    this.sample =
      length <= SAMPLE_PIECES * PIECE_CALLS
        ? [{ first: 0, end: length }]
        : Array.from({ length: SAMPLE_PIECES }, (_, piece) => {
            const first = Math.floor(((piece + 0.5) * length) / SAMPLE_PIECES - PIECE_CALLS / 2);
            return { first, end: first + PIECE_CALLS };
          });
  }

  async run(): Promise<FittedHistory & Trial> {
    const { measured } = this;
    const asRead: Fit = {
      ...{ dispatchFactor: 1, createFactor: 1, initFactor: 1, runFactor: 1, stemCellMb: 0 },
      idleLifetimeMs: Math.max(DEFAULT_IDLE_LIFETIME_MS, measured.idleLifetimeMs),
    };
    // Before the search, which would otherwise spread an incident over every call's times.
    await this.markIncidents(asRead);
    let best = await this.refined(await this.trial(asRead), ADJUSTABLE, STEPS.slice(0, 1));
    for (const alternatives of this.departures()) {
      const usual = best;
      for (const alternative of usual.error > NEGLIGIBLE_ERROR ? alternatives : []) {
        // Whatever the departure explains, the other factors no longer need to.
        const { sharedHostCores, removeMs, idleLifetimeMs } = usual.fit;
        const fit = { ...asRead, sharedHostCores, removeMs, idleLifetimeMs, ...alternative };
        const first = await this.trial({ ...fit, dispatchFactor: usual.fit.dispatchFactor });
        const trial = await this.refined(first, ['createFactor', 'initFactor'], STEPS.slice(0, 1));
        if (trial.error < best.error && isWorthDeparting(trial, usual)) best = trial;
      }
    }
    // Again, since the better scenario may explain a stretch that the first did not.
    if (this.incidents.length > 0) {
      await this.markIncidents(best.fit);
      best = await this.trial(best.fit);
    }
    best = await this.refined(best, ADJUSTABLE, STEPS);
    return { ...best, measured, scenario: this.scenarioOf(best.fit), incidents: this.incidents };
  }

  /** Each list holds settings that exclude each other. */
  private departures(): Partial<Fit>[][] {
    const { idleLifetimeMs, cluster, functions } = this.measured;
    const largestMb = Math.max(...functions.map(({ identity }) => identity.memoryMb));
    const hostCores = [1.1, 2.5].map((times) => times * cluster.count * cluster.cores);
    return [
      idleLifetimeMs < DEFAULT_IDLE_LIFETIME_MS ? [{ idleLifetimeMs }] : [],
      (cluster.count <= MAX_INVOKERS_ON_A_HOST ? hostCores : []).map((cores) => {
        return { sharedHostCores: bounded('sharedHostCores', cores), removeMs: 150 };
      }),
      STEM_CELL_MB.filter((stemCellMb) => stemCellMb + largestMb <= cluster.memoryMb).map(
        (stemCellMb) => ({ stemCellMb }),
      ),
    ];
  }

  /** Multiplies and divides each number by each step in turn, while that helps. */
  private async refined(
    start: Trial,
    wanted: readonly Adjustable[],
    steps: readonly number[],
  ): Promise<Trial> {
    let best = start;
    const names = wanted.filter((name) => best.fit[name] !== undefined);
    for (const step of steps) {
      let moving = names;
      for (let sweep = 0; sweep < MAX_SWEEPS_PER_STEP && best.error > NEGLIGIBLE_ERROR; sweep++) {
        const moved: typeof names = [];
        for (const name of moving) {
          for (const factor of [step, 1 / step]) {
            const value = bounded(name, factor * best.fit[name]!);
            if (value === best.fit[name]) continue;
            const trial = await this.trial({ ...best.fit, [name]: value });
            if (trial.error > KEPT_BY_STEP * best.error) continue;
            best = trial;
            moved.push(name);
            break;
          }
        }
        moving = moved;
      }
    }
    return best;
  }

  private async markIncidents(fit: Fit): Promise<void> {
    this.incidents = await findIncidents(this.scenarioOf(fit), this.measured.timeline);
    this.isInIncident.fill(0);
    for (const { first, end } of this.incidents) this.isInIncident.fill(1, first, end);
  }

  private async trial(fit: Fit): Promise<Trial> {
    const { timeline } = this.measured;
    const replay = new StockReplay(this.scenarioOf(fit), timeline);
    const calls = this.sample.flatMap(callsIn);
    const draws = Math.min(MAX_DRAWS, Math.ceil(MIN_PLAYED_CALLS / calls.length));
    const replayed: CallTimes[][] = [];
    for (let draw = 0; draw < draws; draw++) {
      for (const span of this.sample) replayed.push(await replay.play(span, draw));
    }
    const isUsual = ({ call }: CallTimes): boolean => !this.isInIncident[call];
    const recorded = calls.map((call) => recordedTimes(timeline, call));
    const error = errorOf(recorded.filter(isUsual), replayed.flat().filter(isUsual));
    // Of two fits that replay alike, the one nearer to what was read off the records is likelier.
    const factors = [fit.createFactor, fit.initFactor, fit.runFactor];
    return {
      fit,
      error: error + sum(factors.map((factor) => (Math.log(factor) / FACTOR_UNIT) ** 2)),
    };
  }

  private scenarioOf(fit: Fit): Scenario {
    const document = scenarioOfHistory(this.measured, fit, 'in memory');
    return parseInput(scenarioSchema, document, 'the imported scenario');
  }
}

function isWorthDeparting(departure: Trial, usual: Trial): boolean {
  return departure.error < KEPT_BY_DEPARTURE * usual.error - NEGLIGIBLE_ERROR;
}

function bounded(name: Adjustable, value: number): number {
  const [min, max] = BOUNDS[name];
  return Math.min(max, Math.max(min, Number(value.toPrecision(3))));
}

/** The parts of a call's time count apart too, or one setting could stand in for another. */
function errorOf(recorded: readonly CallTimes[], replayed: readonly CallTimes[]): number {
  const [real, ours] = [figuresOf(recorded), figuresOf(replayed)];
  const [realMs, oursMs] = [sum(real.partsMs), sum(ours.partsMs)];
  const misses = [
    Math.log(oursMs / realMs) / TIME_UNIT,
    (ours.coldShare - real.coldShare) / COLD_START_UNIT,
    ...ours.partsMs.map(
      (ms, part) => (ms - real.partsMs[part]!) / Math.max(realMs, oursMs) / TIME_UNIT,
    ),
    ...ours.mediansMs.map((ms, kind) => Math.log(ms / real.mediansMs[kind]!) / MEDIAN_UNIT),
  ];
  // A median is NaN if either side has no cold call.
  return sum(misses.map((miss) => (Number.isFinite(miss) ? miss ** 2 : 0)));
}

function figuresOf(calls: readonly CallTimes[]): {
  coldShare: number;
  partsMs: number[];
  mediansMs: number[];
} {
  const cold = calls.filter(({ initMs }) => initMs > 0);
  const parts = [
    ({ waitMs, initMs }: CallTimes) => (initMs > 0 ? 0 : waitMs),
    ({ waitMs, initMs }: CallTimes) => (initMs > 0 ? waitMs : 0),
    ({ initMs }: CallTimes) => initMs,
    ({ runMs }: CallTimes) => runMs,
  ];
  return {
    coldShare: cold.length / calls.length,
    partsMs: parts.map((part) => mean(calls.map(part))),
    mediansMs: parts.slice(1, 3).map((part) => percentile(cold.map(part), 0.5)),
  };
}
