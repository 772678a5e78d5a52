import { runnableBetween } from '../../lib/load-average';
import type { HostSample } from '../protocol/host-sample';
import type { Host } from './cpu-sharing';
import type { FunctionDemand } from './function-demands';
import type { RunningJob } from './running-job';

const SATURATED_SHARE = 0.95;
const CONTENDED_SHARE = 0.1;
/** A sample's error, as shares of the cores and of the threads that are expected. */
const SAMPLE_ERROR = { ofCores: 0.03, ofThreads: 0.1 };
const EDGE_ERROR_MS = 120;
/** The chance each second that outside load changes by as much as it has been seen to. */
const SWING_CHANCE = 0.06;
const SWING_MEMORY_MS = 600_000;

/**
 * Explains an invoker's samples. The CPU that was wanted beyond what was expected is shared out
 * between outside load and each running function's threads, by how uncertain each is.
 */
export class HostLoad implements Host {
  cores = 1;
  /** Whether a collector has told the cores. Until then they are a guess. */
  isSampled = false;
  outsideThreads = 0;
  /** A host's process weighs as much as containers that fill the invoker's memory. */
  outsideWeight = 1;
  /** The most outside load that has lately been seen for certain. */
  swingThreads = 0;
  /** The share of the cores in use in the last sample; NaN if it did not say. */
  busyShare = NaN;
  private outsideVariance = 0;
  private lastLoad = NaN;

  /** Takes the sample's figures, and learns nothing from them. */
  note(sample: HostSample): void {
    this.cores = sample.cores;
    this.isSampled = true;
    this.wantedThreads(sample, 0);
  }

  /** `startingThreads` is the mean number of calls that were starting during the sample. */
  explain(sample: HostSample, jobs: readonly RunningJob[], startingThreads: number): void {
    const { intervalMs } = sample;
    this.cores = sample.cores;
    this.isSampled = true;
    let expected = this.outsideThreads + startingThreads;
    let variance = 0;
    let mostOwnThreads = 0;
    // The calls of one function share its estimate, so their errors add up.
    const runs: { demand: FunctionDemand; share: number }[] = [];
    for (const job of jobs) {
      const { demand } = job;
      const { threads, threadsVariance } = demand;
      const share = Math.min(1, job.runSinceSampleMs / intervalMs);
      let index = 0;
      while (index < runs.length && runs[index]!.demand !== demand) index++;
      (runs[index] ??= { demand, share: 0 }).share += share;
      expected += share * threads;
      // Samples and acks come late, so a run's edge may lie in the interval next to this one.
      if (share > 0 && share < 1) variance += ((threads * EDGE_ERROR_MS) / intervalMs) ** 2;
      variance += job.phaseDoubt(intervalMs) * ((threads - 1) * (threads - 1) + threadsVariance);
      mostOwnThreads += Math.max(1, 1.25 * threads + 4 * Math.sqrt(threadsVariance));
    }
    for (const { demand, share } of runs) variance += share * share * demand.threadsVariance;
    const wanted = this.wantedThreads(sample, expected);
    if (Number.isNaN(wanted)) return;
    this.swingThreads *= Math.max(0, 1 - intervalMs / SWING_MEMORY_MS);
    const certainThreads = wanted - mostOwnThreads;
    this.swingThreads = Math.max(this.swingThreads, certainThreads);
    const swingVariance = (SWING_CHANCE * intervalMs * this.swingThreads ** 2) / 1000;
    const noise = SAMPLE_ERROR.ofCores * this.cores + SAMPLE_ERROR.ofThreads * expected;
    this.outsideVariance += swingVariance;
    variance += noise * noise + this.outsideVariance;

    const gain = this.outsideVariance / variance;
    const guess = this.outsideThreads + gain * (wanted - expected);
    const outsideThreads = Math.max(0, certainThreads, Math.min(wanted, this.swingThreads, guess));
    const error = wanted - expected - Math.max(0, certainThreads - this.outsideThreads);
    this.outsideThreads = outsideThreads;
    this.outsideVariance *= 1 - gain;
    for (const { demand, share } of runs) {
      if (share > 0) demand.adjustThreads(share, error, variance);
    }
  }

  /** The mean number of threads that wanted a core, or NaN. */
  private wantedThreads(sample: HostSample, expected: number): number {
    const { cores, intervalMs, metrics, missing, cpuPressure } = sample;
    const earlierLoad = this.lastLoad;
    this.lastLoad = missing.includes('cpu_load_avg') ? NaN : metrics.cpu_load_avg;
    const idle = missing.includes('cpu_idle') ? NaN : metrics.cpu_idle + metrics.cpu_iowait;
    const busy = Math.max(0, cores - idle / intervalMs);
    this.busyShare = busy / cores;
    if (!(this.busyShare > SATURATED_SHARE || (cpuPressure ?? 0) > CONTENDED_SHARE)) return busy;
    // On a saturated host only the load average shows how much more is wanted.
    const runnable = runnableBetween(earlierLoad, this.lastLoad, intervalMs);
    const wanted = Number.isNaN(runnable) ? expected : runnable;
    return Math.max(busy, Math.min(wanted, expected + 2 * cores));
  }
}
