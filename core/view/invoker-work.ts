import { z } from 'zod';
import { removeFrom } from '../../lib/arrays';
import type { HostSample } from '../protocol/host-sample';
import { DEFAULT_HARDWARE } from '../protocol/machine-facts';
import { ConfirmedPace, PACE_VARIANCE } from './confirmed-pace';
import { rateAt, waterLevel } from './cpu-sharing';
import type { Estimate, FunctionDemand, FunctionDemands } from './function-demands';
import { HostLoad } from './host-load';
import { observedTimes } from './observed-times';
import { RunningJob, UNSCALED, type TimeScale } from './running-job';
import type { TrackedCall } from './tracked-call';

const MAX_LOG_SURPRISE = Math.log(3);
const MAX_LOG_PACE = Math.log(10);
/** Only a sample empties the list of jobs, so without a collector it would grow for ever. */
const MAX_JOBS_OF_SAMPLE = 256;
/** A longer gap than this many intervals has lost a sample. */
const LOST_SAMPLE_INTERVALS = 1.5;
/** What a checkpoint without `isSampled` has for an invoker that had no collector. */
const STORED_GUESS_OF_CORES = 4;

export const learnedWorkSchema = z.object({
  cores: z.number().positive(),
  isSampled: z.boolean().optional(),
  pace: z.number().positive(),
  paceVariance: z.number().nonnegative(),
  swingThreads: z.number().nonnegative(),
  confirmedPace: z.object({ mean: z.number(), variance: z.number().nonnegative() }).optional(),
});

/**
 * Infers how far each call on one invoker has come, and how fast the machine is. It teaches
 * `FunctionDemands` what each call would have taken alone.
 */
export class InvokerWork {
  readonly host = new HostLoad();
  /** How many times longer work takes here than on an average invoker. */
  pace = 1;
  readonly confirmedPace = new ConfirmedPace();
  hardware = DEFAULT_HARDWARE;
  private paceVariance = PACE_VARIANCE.first;
  private readonly jobs: RunningJob[] = [];
  /** Every job that has been here since the last sample. */
  private jobsOfSample: RunningJob[] = [];
  private startSinceSampleMs = 0;
  private sampledAtMs = NaN;
  private advancedToMs = 0;

  constructor(private readonly demands: FunctionDemands) {}

  jobsAt(nowMs: number): readonly RunningJob[] {
    this.advance(nowMs);
    return this.jobs;
  }

  /** A profile was measured with this class's speed and cores, so they must not count twice. */
  scaleOf({ byHardware, threads }: FunctionDemand): TimeScale {
    const profile = byHardware?.get(this.hardware);
    if (!profile) return UNSCALED;
    const { cores } = this.host;
    return {
      run: (profile.runRatio * Math.min(1, cores / threads)) / this.pace,
      start: (profile.startRatio * Math.min(1, cores)) / this.pace,
    };
  }

  /** On the clock, beside others like it, so that they are `calls` in all. */
  runMsOf(demand: FunctionDemand, calls = 1): number {
    const slowdown = Math.max(1, (calls * demand.threads) / this.host.cores);
    return this.pace * slowdown * this.scaleOf(demand).run * demand.runMs.value;
  }

  startMsOf(demand: FunctionDemand, calls = 1): number {
    const slowdown = Math.max(1, calls / this.host.cores);
    return this.pace * slowdown * this.scaleOf(demand).start * demand.startMs.value;
  }

  start(call: TrackedCall, nowMs: number): void {
    this.advance(nowMs);
    const { name, memoryMb } = call.action;
    const demand = this.demands.of(name);
    call.job = new RunningJob(demand, memoryMb, call.guessedCold, this.scaleOf(demand));
    call.job.dueAtMs = call.placedAtMs - call.waitedMs + call.deadlineMs;
    this.jobs.push(call.job);
    if (this.jobsOfSample.length < MAX_JOBS_OF_SAMPLE) this.jobsOfSample.push(call.job);
  }

  finish(job: RunningJob, nowMs: number): void {
    this.advance(nowMs);
    removeFrom(this.jobs, job);
  }

  /** Takes the contention out of a completed call's times. */
  learn(call: TrackedCall, job: RunningJob): void {
    const { demand, scale, startDoneMs, runDoneMs, startSpentMs, runSpentMs } = job;
    const usualRunMs = demand.runMs.count ? scale.run * demand.runMs.value : 0;
    const { runMs, startMs } = observedTimes(call, usualRunMs);
    const overallRate = (startDoneMs + runDoneMs) / (startSpentMs + runSpentMs) || 1 / this.pace;
    if (runMs !== undefined) {
      const aloneMs = runMs * (runDoneMs / runSpentMs || overallRate);
      this.observe(demand.runMs, aloneMs / scale.run, scale);
    }
    if (startMs !== undefined) {
      const aloneMs = startMs * (startDoneMs / startSpentMs || overallRate);
      this.observe(demand.startMs, aloneMs / scale.start, scale);
    }
  }

  recordSample(sample: HostSample, nowMs: number): void {
    this.advance(nowMs);
    const { intervalMs } = sample;
    // After a lost sample, the work since the last one is more than this one has seen.
    if (nowMs - this.sampledAtMs > LOST_SAMPLE_INTERVALS * intervalMs) this.host.note(sample);
    else this.host.explain(sample, this.jobsOfSample, this.startSinceSampleMs / intervalMs);
    this.sampledAtMs = nowMs;
    this.startSinceSampleMs = 0;
    if (this.jobsOfSample.length === 0) return;
    for (const job of this.jobs) job.runSinceSampleMs = 0;
    // It has every job that is here, unless it is full. So with no more than those it is already right.
    const { length } = this.jobsOfSample;
    if (length === this.jobs.length && length < MAX_JOBS_OF_SAMPLE) return;
    this.jobsOfSample = this.jobs.slice(0, MAX_JOBS_OF_SAMPLE);
  }

  learned(): z.infer<typeof learnedWorkSchema> {
    const { pace, paceVariance, host } = this;
    const confirmedPace = { ...this.confirmedPace };
    return {
      cores: host.cores,
      isSampled: host.isSampled,
      pace,
      paceVariance,
      swingThreads: host.swingThreads,
      confirmedPace,
    };
  }

  restore(learned: z.infer<typeof learnedWorkSchema>): void {
    const { cores, pace, paceVariance, swingThreads, confirmedPace } = learned;
    Object.assign(this.confirmedPace, confirmedPace);
    Object.assign(this, { pace, paceVariance });
    const isSampled = learned.isSampled ?? cores !== STORED_GUESS_OF_CORES;
    Object.assign(this.host, { swingThreads }, isSampled && { cores, isSampled });
  }

  /**
   * A Kalman step. The error is shared between the machine's pace and the function's time, by how
   * uncertain each is.
   */
  private observe(estimate: Estimate, aloneMs: number, scale: TimeScale): void {
    // Where outside load comes and goes, a misjudged spell of it is the likelier cause.
    const ofOutside = (this.host.swingThreads / this.host.cores) ** 2;
    if (scale === UNSCALED) {
      this.confirmedPace.observe(estimate.yardstick, Math.max(1, aloneMs * this.pace), ofOutside);
    }
    let logChange = 0;
    if (estimate.count > 0 && scale === UNSCALED) {
      const surprise = clamp(Math.log(aloneMs / estimate.value), MAX_LOG_SURPRISE);
      const noise = PACE_VARIANCE.ofCall + PACE_VARIANCE.first / estimate.count + ofOutside;
      const gain = this.paceVariance / (this.paceVariance + noise);
      logChange = gain * surprise;
      this.pace = Math.exp(clamp(Math.log(this.pace) + logChange, MAX_LOG_PACE));
      this.paceVariance += PACE_VARIANCE.drift - gain * this.paceVariance;
    }
    estimate.add(Math.max(1, aloneMs * Math.exp(-logChange)));
  }

  /** In steps that end where a start-up does, since that changes what the job wants. */
  private advance(nowMs: number): void {
    const { jobs, pace } = this;
    let restMs = nowMs - this.advancedToMs;
    if (restMs <= 0) return;
    this.advancedToMs = nowMs;
    while (restMs > 0 && jobs.length > 0) {
      const level = waterLevel(jobs, jobs.length, this.host);
      let stepMs = restMs;
      for (const job of jobs) {
        if (job.startLeftMs === 0) continue;
        stepMs = Math.min(stepMs, (pace * job.startLeftMs) / rateAt(level, job));
      }
      for (const job of jobs) {
        if (job.startLeftMs > 0) this.startSinceSampleMs += stepMs;
        job.advance(stepMs, rateAt(level, job) / pace);
      }
      restMs -= stepMs;
    }
  }
}

function clamp(value: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, value));
}
