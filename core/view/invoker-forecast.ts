import { MAX_JOBS_PLAYED, wantedCores, type CpuModel, type Host } from './cpu-sharing';
import type { HostLoad } from './host-load';
import type { RunningJob } from './running-job';

/**
 * Outside load may end or begin before a call does, so a forecast counts only part of the present
 * load, and part of its usual swing.
 */
const OUTSIDE_SHARE = { present: 0.7, ofSwing: 0.1 };
const NO_JOBS: readonly RunningJob[] = [];

/**
 * What an invoker would do if no other call came. Its times include contention and the invoker's
 * pace.
 */
export class InvokerForecast implements Host {
  cores = 1;
  outsideThreads = 0;
  outsideWeight = 1;
  pace = 1;
  /** The calls that have a container, as far as they are played. */
  jobs: readonly RunningJob[] = [];
  /** The older ones, which count only as a load that lasts. */
  unplayedJobs: readonly RunningJob[] = NO_JOBS;
  /** One for each of `jobs`. */
  readonly finishMs = new Float64Array(MAX_JOBS_PLAYED);
  totalMs = 0;
  firstMs = 0;
  lastMs = 0;
  workCoreMs = 0;
  wantedCores = 0;
  startingCalls = 0;

  constructor(readonly model: CpuModel) {}

  update(jobs: readonly RunningJob[], host: HostLoad, pace: number): void {
    this.cores = host.cores;
    this.outsideWeight = host.outsideWeight;
    this.outsideThreads =
      OUTSIDE_SHARE.present * host.outsideThreads + OUTSIDE_SHARE.ofSwing * host.swingThreads;
    this.pace = pace;
    this.jobs = jobs;
    this.unplayedJobs = NO_JOBS;
    this.startingCalls = 0;
    if (jobs.length > MAX_JOBS_PLAYED) this.setOlderJobsAside();
    this.totalMs = pace * this.model.playOut(this.jobs, undefined, this, this.finishMs);
    this.firstMs = jobs.length === 0 ? 0 : Infinity;
    this.lastMs = this.workCoreMs = this.wantedCores = 0;
    for (let index = 0; index < this.jobs.length; index++) {
      const job = this.jobs[index]!;
      const finishMs = (this.finishMs[index]! *= pace);
      this.firstMs = Math.min(this.firstMs, finishMs);
      this.lastMs = Math.max(this.lastMs, finishMs);
      this.workCoreMs += pace * (job.startLeftMs + job.runLeftMs * job.threads);
      this.wantedCores += wantedCores(job);
      if (job.startLeftMs > 0) this.startingCalls++;
    }
  }

  /** Leaving them out would make an invoker with many cores seem to have room, however full it is. */
  private setOlderJobsAside(): void {
    this.unplayedJobs = this.jobs.slice(0, -MAX_JOBS_PLAYED);
    this.jobs = this.jobs.slice(-MAX_JOBS_PLAYED);
    this.outsideWeight *= Math.min(1, this.outsideThreads);
    for (const job of this.unplayedJobs) {
      const cores = wantedCores(job);
      this.outsideThreads += cores;
      this.outsideWeight += job.weight * Math.min(1, cores);
      if (job.startLeftMs > 0) this.startingCalls++;
    }
  }
}
