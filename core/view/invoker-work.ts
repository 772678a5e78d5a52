import { runnableBetween } from '../load-average';
import type { HostSample } from '../protocol/host-sample';
import { rateAt, waterLevel, type Job } from './cpu-sharing';
import type { FunctionDemand, FunctionDemands } from './function-demands';
import { observedTimes } from './observed-times';
import type { TrackedCall } from './tracked-call';

/** Until a collector says otherwise. */
const ASSUMED_CORES = 4;
const SATURATED_SHARE = 0.95;
/**
 * Outside load is taken to leave at least this share of the cores: containers win some back by
 * their weight, and the load may end before the call does. Tuned on synthetic arrivals.
 */
const MIN_AVAILABLE_SHARE = 0.65;
/** A call that has outlasted its estimate is taken to need this share of it again. */
const OVERDUE_SHARE = 0.15;
const THREAD_GAIN = 0.3;
const OUTSIDE_GAIN = 0.5;
const PACE_GAIN = 0.06;

/** A running call's progress, in the time that it would have taken alone. */
export class RunningJob implements Job {
  readonly weight: number;
  threads = 1;
  startLeftMs = 0;
  runLeftMs = 0;
  startDoneMs = 0;
  runDoneMs = 0;
  /** The time on the clock that each phase has taken. */
  startSpentMs = 0;
  runSpentMs = 0;
  /** Of `runSpentMs`, the part since the last sample. */
  runSinceSampleMs = 0;

  constructor(
    readonly call: TrackedCall,
    readonly demand: FunctionDemand,
  ) {
    this.weight = call.action.memoryMb;
  }
}

/**
 * Infers how one invoker's cores are shared: how far each call has come, how fast the machine is,
 * and how much of it something else is using. It teaches `FunctionDemands` what it finds.
 */
export class InvokerWork {
  cores = ASSUMED_CORES;
  outsideCores = 0;
  /** How many times longer work takes here than on an average invoker. */
  pace = 1;
  private readonly jobs: RunningJob[] = [];
  private advancedToMs = 0;
  private lastLoad: number | undefined = undefined;
  private startSinceSampleMs = 0;
  private finishedSinceSample: RunningJob[] = [];

  constructor(private readonly demands: FunctionDemands) {}

  get availableCores(): number {
    return Math.max(MIN_AVAILABLE_SHARE * this.cores, this.cores - this.outsideCores);
  }

  jobsAt(nowMs: number): readonly Job[] {
    this.advance(nowMs);
    return this.jobs;
  }

  start(call: TrackedCall, nowMs: number): void {
    this.advance(nowMs);
    call.job = new RunningJob(call, this.demands.of(call.action.name));
    this.jobs.push(call.job);
    this.estimateLeft(call.job);
  }

  finish(job: RunningJob, nowMs: number): void {
    this.advance(nowMs);
    this.jobs.splice(this.jobs.indexOf(job), 1);
    // Without a collector nothing would ever empty the list.
    if (this.finishedSinceSample.length < 256) this.finishedSinceSample.push(job);
  }

  /** Takes the contention out of a completed call's times. */
  learn({ call, demand, ...spent }: RunningJob): void {
    const { runMs, startMs } = observedTimes(call, demand.runMs.count ? demand.runMs.value : 0);
    const overallRate =
      (spent.startDoneMs + spent.runDoneMs) / (spent.startSpentMs + spent.runSpentMs) || 1;
    const observe = (estimate: FunctionDemand['runMs'], aloneMs: number): void => {
      if (estimate.count > 1) {
        const surprise = Math.min(3, Math.max(1 / 3, aloneMs / estimate.value));
        this.pace = Math.min(10, Math.max(0.1, this.pace ** 0.99 * surprise ** PACE_GAIN));
      }
      estimate.add(aloneMs);
    };
    if (runMs !== undefined) {
      const rate = spent.runDoneMs / spent.runSpentMs || overallRate;
      observe(demand.runMs, Math.max(1, runMs * rate));
    }
    if (startMs !== undefined) {
      const rate = spent.startDoneMs / spent.startSpentMs || overallRate;
      observe(demand.startMs, Math.max(1, startMs * rate));
    }
  }

  /** Shares out the difference between the CPU that was used and the CPU that was expected. */
  recordSample({ cores, intervalMs, metrics, missing }: HostSample, nowMs: number): void {
    this.advance(nowMs);
    const jobs = [...this.jobs, ...this.finishedSinceSample];
    const shares = jobs.map((job) => Math.min(1, job.runSinceSampleMs / intervalMs));
    let expected = this.outsideCores + this.startSinceSampleMs / intervalMs;
    let squares = 0;
    jobs.forEach((job, index) => {
      expected += shares[index]! * job.demand.threads;
      squares += shares[index]! ** 2;
      job.runSinceSampleMs = 0;
    });
    this.startSinceSampleMs = 0;
    this.finishedSinceSample = [];
    if (missing.includes('cpu_idle')) return;

    this.cores = cores;
    const busy = Math.max(0, cores - (metrics.cpu_idle + metrics.cpu_iowait) / intervalMs);
    const earlierLoad = this.lastLoad;
    this.lastLoad = missing.includes('cpu_load_avg') ? undefined : metrics.cpu_load_avg;
    let error = busy - Math.min(cores, expected);
    // On a saturated host only the load average shows how much more is wanted.
    if (
      busy > SATURATED_SHARE * cores &&
      earlierLoad !== undefined &&
      this.lastLoad !== undefined
    ) {
      const runnable = runnableBetween(earlierLoad, this.lastLoad, intervalMs);
      error = Math.min(2 * cores, Math.max(busy, runnable) - expected);
    }
    jobs.forEach((job, index) => {
      job.demand.adjustThreads((THREAD_GAIN * error * shares[index]!) / (1 + squares));
    });
    // What running calls could explain is put down to them, not to a neighbour.
    const outsideShare = error < 0 ? 1 / (1 + squares) : 1 / (1 + 8 * squares);
    const outsideCores = this.outsideCores + OUTSIDE_GAIN * error * outsideShare;
    this.outsideCores = Math.min(busy, Math.max(0, outsideCores));
  }

  /** Steps are a second at most while samples come, so a phase's end is placed within the step. */
  private advance(nowMs: number): void {
    const elapsedMs = nowMs - this.advancedToMs;
    if (elapsedMs <= 0) return;
    this.advancedToMs = nowMs;
    const level = waterLevel(this.jobs, this.availableCores);
    for (const job of this.jobs) {
      let restMs = elapsedMs;
      if (job.startLeftMs > 0) {
        const rate = rateAt(level, job) / this.pace;
        const spentMs = Math.min(restMs, job.startLeftMs / rate);
        job.startDoneMs += spentMs * rate;
        job.startSpentMs += spentMs;
        job.startLeftMs = spentMs < restMs ? 0 : Math.max(0, job.startLeftMs - spentMs * rate);
        this.startSinceSampleMs += spentMs;
        restMs -= spentMs;
      }
      if (restMs > 0) {
        const cores = Math.min(this.availableCores, level * job.weight);
        job.runDoneMs += (restMs * Math.min(1, cores / job.threads)) / this.pace;
        job.runSpentMs += restMs;
        job.runSinceSampleMs += restMs;
      }
      this.estimateLeft(job);
    }
  }

  private estimateLeft(job: RunningJob): void {
    const { call, demand } = job;
    const isStarting = call.guessedCold && job.runSpentMs === 0;
    job.threads = demand.threads;
    job.startLeftMs = isStarting ? Math.max(0, demand.startMs.value - job.startDoneMs) : 0;
    job.runLeftMs = Math.max(
      demand.runMs.value - job.runDoneMs,
      OVERDUE_SHARE * Math.max(demand.runMs.value, job.runDoneMs),
    );
  }
}
