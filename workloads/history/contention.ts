import { mean, variance } from '../../lib/statistics';
import { countBelow, endMsOf, startMsOf, type DetailedTimeline } from '../timeline';
import type { FunctionIdentity } from './history';
import { InvokerLoad, speedOf, type Demand, type Task } from './invoker-load';
import type { Cluster, Placements } from './placements';

/**
 * The candidates for a function's CPU use, as multiples of one core, or of the invoker's quota if
 * that is less.
 */
const BUSY_SHARES = [0.1, 0.25, 0.5, 0.75, 1, 2, 4, 8];
const SAMPLED_CALLS = 400;
/**
 * If a function has this many calls outside overload, only those are used, because their invokers
 * are known.
 */
const MIN_CALLS_OUTSIDE_OVERLOAD = 30;
const ROUNDS = 3;
/** The least chi-square that counts as evidence. It is about two standard deviations. */
const MIN_EVIDENCE = 4;
/**
 * Times are rounded to milliseconds, so the variance of their logarithms is never taken to be 0.
 */
const LEAST_LOG_VARIANCE = 1e-4;

export interface Uncontended {
  /** The cores that each function's run keeps busy. */
  readonly busyCores: readonly number[];
  /** What each call would have taken alone on its invoker. */
  readonly runMs: Float32Array;
  readonly initMs: Float32Array;
}

/**
 * Removes CPU contention from the recorded times, because the simulator would add it a second time.
 * A function is taken to use the CPU if its calls took longer when their invoker was busy.
 * `threads`, if given, is every function's CPU use, and nothing is estimated.
 */
export function withoutContention(
  timeline: DetailedTimeline,
  identities: readonly FunctionIdentity[],
  cluster: Cluster,
  placements: Placements,
  threads?: number,
): Uncontended {
  const contention = new Contention(timeline, identities, cluster, placements, threads);
  for (let round = 0; threads === undefined && round < ROUNDS; round++) contention.refine(round);
  return contention.uncontended();
}

class Contention {
  private readonly invokers: Uint32Array;
  private readonly callsOn: number[][];
  /** The most cores that one thread can use. */
  private readonly oneCore: number;
  private busyCores: number[];

  constructor(
    private readonly timeline: DetailedTimeline,
    private readonly identities: readonly FunctionIdentity[],
    private readonly cluster: Cluster,
    private readonly placements: Placements,
    threads = 1,
  ) {
    this.invokers = placements.invokers;
    this.callsOn = Array.from({ length: cluster.count }, () => []);
    this.invokers.forEach((invoker, call) => this.callsOn[invoker]!.push(call));
    this.oneCore = Math.min(1, cluster.cores);
    this.busyCores = identities.map(() => Math.min(threads, cluster.cores));
  }

  /** Estimates each function's CPU use anew, given the present estimates for the others. */
  refine(round: number): void {
    const loads = this.loads();
    this.busyCores = this.busyCores.map((estimate, index) => {
      const { logRunsMs, logSpeedsWith } = this.evidenceOf(index, loads);
      const logSpeeds = logSpeedsWith(this.oneCore);
      // The function never met contention, so there is no evidence. It keeps its estimate, which
      // began as one busy thread.
      if (logSpeeds.every((logSpeed) => logSpeed > -1e-6)) return estimate;
      // In the first round, functions that only wait for I/O still count as load. The speeds are
      // then too rough to fit a number of cores, so only test whether they correlate with the run
      // times.
      if (round === 0) return isSlowerUnderLoad(logRunsMs, logSpeeds) ? estimate : 0;
      const spreadWith = (cores: number): number =>
        variance(logSpeedsWith(cores).map((logSpeed, call) => logSpeed + logRunsMs[call]!)) +
        LEAST_LOG_VARIANCE;
      let best = { cores: 0, evidence: MIN_EVIDENCE };
      const recordedSpread = spreadWith(0);
      for (const cores of BUSY_SHARES.map((share) => share * this.oneCore)) {
        if (cores > this.cluster.cores) break;
        const evidence = logRunsMs.length * Math.log(recordedSpread / spreadWith(cores));
        if (evidence > best.evidence) best = { cores, evidence };
      }
      return best.cores;
    });
  }

  uncontended(): Uncontended {
    const { functionIndex, callsOf, details } = this.timeline;
    const loads = this.loads();
    const aloneMs = (call: number, task: Task & Demand): number =>
      (task.toMs - task.fromMs) *
      loads[this.invokers[call]!]!.meanOver(task, (load) =>
        speedOf(task, load, this.cluster.cores),
      );
    const runMs = details.runMs.map((ms, call) =>
      this.busyCores[functionIndex[call]!] === 0 ? ms : aloneMs(call, this.runOf(call)),
    );
    // A call that came during overload ran on an unknown invoker, so its contention is unknown. It
    // is given the run time of one of the function's other calls.
    callsOf.forEach((calls, index) => {
      const outsideOverload = calls.filter((call) => !this.placements.inOverload[call]);
      if (this.busyCores[index] === 0 || outsideOverload.length < MIN_CALLS_OUTSIDE_OVERLOAD)
        return;
      calls.forEach((call, position) => {
        if (this.placements.inOverload[call])
          runMs[call] = runMs[outsideOverload[position % outsideOverload.length]!]!;
      });
    });
    return {
      busyCores: this.busyCores,
      runMs,
      initMs: details.initMs.map((ms, call) => ms && aloneMs(call, this.initOf(call))),
    };
  }

  /**
   * For a sample of a function's calls, gives their run times, and a way to compute how fast each
   * would have run if the function used a given number of cores.
   */
  private evidenceOf(
    index: number,
    loads: readonly InvokerLoad[],
  ): { logRunsMs: number[]; logSpeedsWith(cores: number): number[] } {
    const calls = this.timeline.callsOf[index]!;
    const outsideOverload = calls.filter((call) => !this.placements.inOverload[call]);
    const usable =
      outsideOverload.length >= Math.min(MIN_CALLS_OUTSIDE_OVERLOAD, calls.length)
        ? outsideOverload
        : calls;
    const stride = Math.ceil(usable.length / SAMPLED_CALLS);
    const sample = usable.filter((_, position) => position % stride === 0);
    const runningAt = this.runCounter(calls);
    const estimate = this.demandOf(index, this.busyCores[index]!);
    const logSpeedOf = (call: number, own: Demand): number => {
      const invoker = this.invokers[call]!;
      const speed = loads[invoker]!.meanOver(this.runOf(call), (load, atMs) => {
        const running = runningAt(invoker, atMs);
        const cores = load.cores + running * (own.cores - estimate.cores);
        const weightMb = load.weightMb + running * (own.weightMb - estimate.weightMb);
        return speedOf(own, { cores, weightMb }, this.cluster.cores);
      });
      return Math.log(speed);
    };
    return {
      logRunsMs: sample.map((call) => Math.log(this.timeline.details.runMs[call]!)),
      logSpeedsWith: (cores) => sample.map((call) => logSpeedOf(call, this.demandOf(index, cores))),
    };
  }

  /**
   * Returns a function that counts how many of these calls were running on an invoker at a given
   * time.
   */
  private runCounter(calls: readonly number[]): (invoker: number, atMs: number) => number {
    const byInvoker = new Map<number, { startsMs: number[]; endsMs: number[] }>();
    for (const call of calls) {
      const invoker = this.invokers[call]!;
      if (!byInvoker.has(invoker)) byInvoker.set(invoker, { startsMs: [], endsMs: [] });
      const { fromMs, toMs } = this.runOf(call);
      byInvoker.get(invoker)!.startsMs.push(fromMs);
      byInvoker.get(invoker)!.endsMs.push(toMs);
    }
    for (const { startsMs, endsMs } of byInvoker.values()) {
      for (const timesMs of [startsMs, endsMs]) timesMs.sort((a, b) => a - b);
    }
    return (invoker, atMs) => {
      const { startsMs, endsMs } = byInvoker.get(invoker)!;
      return countBelow(startsMs, atMs) - countBelow(endsMs, atMs);
    };
  }

  private loads(): InvokerLoad[] {
    const { initMs } = this.timeline.details;
    return this.callsOn.map((calls) => {
      const inits = calls.filter((call) => initMs[call]).map((call) => this.initOf(call));
      return new InvokerLoad([...calls.map((call) => this.runOf(call)), ...inits]);
    });
  }

  private runOf(call: number): Task & Demand {
    const { timeline } = this;
    const index = timeline.functionIndex[call]!;
    const { cores, weightMb } = this.demandOf(index, this.busyCores[index]!);
    const fromMs = startMsOf(timeline, call) + timeline.details.initMs[call]!;
    return { fromMs, toMs: endMsOf(timeline, call), cores, weightMb };
  }

  private initOf(call: number): Task & Demand {
    const { timeline } = this;
    const fromMs = startMsOf(timeline, call);
    const toMs = fromMs + timeline.details.initMs[call]!;
    return { fromMs, toMs, ...this.demandOf(timeline.functionIndex[call]!, this.oneCore) };
  }

  private demandOf(index: number, cores: number): Demand {
    return {
      cores,
      weightMb: this.identities[index]!.memoryMb * Math.min(1, cores / this.oneCore),
    };
  }
}

function isSlowerUnderLoad(logRunsMs: readonly number[], logSpeeds: readonly number[]): boolean {
  const [meanRun, meanSpeed] = [mean(logRunsMs), mean(logSpeeds)];
  const covariance = mean(
    logRunsMs.map((logMs, call) => (logMs - meanRun) * (logSpeeds[call]! - meanSpeed)),
  );
  const explained = covariance ** 2 / (variance(logRunsMs) * variance(logSpeeds));
  return covariance < 0 && logRunsMs.length * explained > MIN_EVIDENCE;
}
