import { mean, variance } from '../../lib/statistics';
import { countBelow, endMsOf, startMsOf, type DetailedTimeline } from '../timeline';
import type { FunctionIdentity } from './history';
import { InvokerLoad, speedOf, type Demand, type Task } from './invoker-load';
import type { Cluster, Placements } from './placements';

/** What a function may keep busy, as shares of one core, or of the invoker's quota if that is less. */
const BUSY_SHARES = [0.1, 0.25, 0.5, 0.75, 1, 2, 4, 8];
const SAMPLED_CALLS = 400;
/** With this many calls outside overload, only those are looked at, as their invokers are known. */
const MIN_CALM_CALLS = 30;
const ROUNDS = 3;
/** A chi-square of about two standard deviations: less than this could be chance. */
const MIN_EVIDENCE = 4;
/** Times are whole milliseconds, so no spread of their logarithms is truly 0. */
const LEAST_LOG_VARIANCE = 1e-4;

export interface Uncontended {
  /** The cores that each function's run keeps busy. */
  readonly busyCores: readonly number[];
  /** What each call would have taken alone on its invoker. */
  readonly runMs: Float32Array;
  readonly initMs: Float32Array;
}

/**
 * Recorded times hold the contention that the calls met, and the simulator would add it again.
 * This finds which functions compute, by whether their calls took longer in company, and takes the
 * contention out. `threads`, if given, holds for every function.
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
  /** The most that one thread can use. */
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

  /** Judges each function against what is believed of the others. */
  refine(round: number): void {
    const loads = this.loads();
    this.busyCores = this.busyCores.map((believed, index) => {
      const { logRunsMs, logSpeedsWith } = this.evidenceOf(index, loads);
      const logSpeeds = logSpeedsWith(this.oneCore);
      // It never met contention, so nothing shows. The first belief is that it computes.
      if (logSpeeds.every((logSpeed) => logSpeed > -1e-6)) return believed;
      // At first the functions that wait still count as load, so only a correlation can be trusted.
      if (round === 0) return isSlowerInCompany(logRunsMs, logSpeeds) ? believed : 0;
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
    // What a call met in overload is not known, so it borrows the time of one that came in calm.
    callsOf.forEach((calls, index) => {
      const calm = calls.filter((call) => !this.placements.inOverload[call]);
      if (this.busyCores[index] === 0 || calm.length < MIN_CALM_CALLS) return;
      calls.forEach((call, position) => {
        if (this.placements.inOverload[call]) runMs[call] = runMs[calm[position % calm.length]!]!;
      });
    });
    return {
      busyCores: this.busyCores,
      runMs,
      initMs: details.initMs.map((ms, call) => ms && aloneMs(call, this.initOf(call))),
    };
  }

  /** For a sample of its calls: how long they took, and how fast they ran if it uses so many cores. */
  private evidenceOf(
    index: number,
    loads: readonly InvokerLoad[],
  ): { logRunsMs: number[]; logSpeedsWith(cores: number): number[] } {
    const calls = this.timeline.callsOf[index]!;
    const calm = calls.filter((call) => !this.placements.inOverload[call]);
    const telling = calm.length >= Math.min(MIN_CALM_CALLS, calls.length) ? calm : calls;
    const stride = Math.ceil(telling.length / SAMPLED_CALLS);
    const sample = telling.filter((_, position) => position % stride === 0);
    const runningAt = this.runCounter(calls);
    const believed = this.demandOf(index, this.busyCores[index]!);
    const logSpeedOf = (call: number, own: Demand): number => {
      const invoker = this.invokers[call]!;
      const speed = loads[invoker]!.meanOver(this.runOf(call), (load, atMs) => {
        const running = runningAt(invoker, atMs);
        const cores = load.cores + running * (own.cores - believed.cores);
        const weightMb = load.weightMb + running * (own.weightMb - believed.weightMb);
        return speedOf(own, { cores, weightMb }, this.cluster.cores);
      });
      return Math.log(speed);
    };
    return {
      logRunsMs: sample.map((call) => Math.log(this.timeline.details.runMs[call]!)),
      logSpeedsWith: (cores) => sample.map((call) => logSpeedOf(call, this.demandOf(index, cores))),
    };
  }

  /** Tells how many of these calls were running on an invoker at a moment. */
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

function isSlowerInCompany(logRunsMs: readonly number[], logSpeeds: readonly number[]): boolean {
  const [meanRun, meanSpeed] = [mean(logRunsMs), mean(logSpeeds)];
  const covariance = mean(
    logRunsMs.map((logMs, call) => (logMs - meanRun) * (logSpeeds[call]! - meanSpeed)),
  );
  const explained = covariance ** 2 / (variance(logRunsMs) * variance(logSpeeds));
  return covariance < 0 && logRunsMs.length * explained > MIN_EVIDENCE;
}
