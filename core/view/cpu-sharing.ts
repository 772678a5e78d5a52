/** A call that has a container, as far as the view can tell what it still has to do. */
export interface Job {
  /** Its memory limit, which its CPU shares follow. */
  readonly weight: number;
  /** The cores that its run keeps busy. Its start-up wants one. */
  readonly threads: number;
  /** What is left of each phase, if it had the cores that it wants. */
  readonly startLeftMs: number;
  readonly runLeftMs: number;
}

/** An invoker's cores, and the work that is not OpenWhisk's, which competes by weight too. */
export interface Host {
  readonly cores: number;
  readonly outsideThreads: number;
  readonly outsideWeight: number;
}

/** The most jobs that a `CpuModel` plays, which bounds its cost. */
export const MAX_JOBS_PLAYED = 24;

export function wantedCores(job: Job): number {
  return job.startLeftMs > 0 ? 1 : job.threads;
}

/**
 * Weighted max-min fairness, by water-filling. The result is the cores for each unit of weight: a
 * job gets that much or what it wants, whichever is less.
 */
export function waterLevel(jobs: readonly Job[], count: number, host: Host): number {
  let level = 0;
  for (;;) {
    const isOutsideHungry = host.outsideThreads > level * host.outsideWeight;
    let freeCores = isOutsideHungry ? host.cores : host.cores - host.outsideThreads;
    let hungryWeight = isOutsideHungry ? host.outsideWeight : 0;
    for (let index = 0; index < count; index++) {
      const job = jobs[index]!;
      const wanted = wantedCores(job);
      if (wanted <= level * job.weight) freeCores -= wanted;
      else hungryWeight += job.weight;
    }
    if (hungryWeight === 0) return Infinity;
    const next = freeCores / hungryWeight;
    if (!(next > level)) return level;
    level = next;
  }
}

/** A job's speed as a share of its speed alone on enough cores. */
export function rateAt(level: number, job: Job): number {
  return Math.min(1, (level * job.weight) / wantedCores(job));
}

/** Predicts when jobs that share a host's cores will finish. One serves all invokers of a view. */
export class CpuModel {
  /** For a caller to fill in and pass to `playOut`, so that no job is made for each candidate. */
  readonly newcomer = { weight: 0.5, threads: 0.5, startLeftMs: 0.5, runLeftMs: 0.5 };
  /**
   * Where a caller that needs them only until the next prediction can have the finishing times put.
   */
  readonly finishMs = new Float64Array(MAX_JOBS_PLAYED + 1);
  /**
   * Reused, because making these anew was most of a decision's garbage. Fractions keep them
   * doubles.
   */
  private readonly slots = Array.from({ length: MAX_JOBS_PLAYED + 1 }, () => {
    return { weight: 0.5, threads: 0.5, startLeftMs: 0.5, runLeftMs: 0.5, rate: 0.5, place: 0 };
  });

  /**
   * Plays the jobs and the newcomer to their ends as if no other came. It writes their finishing
   * times to `finishMs`, the newcomer's last, and returns the sum.
   */
  playOut(
    jobs: readonly Job[],
    newcomer: Job | undefined,
    host: Host,
    finishMs: Float64Array = this.finishMs,
  ): number {
    const { slots } = this;
    let count = jobs.length + (newcomer ? 1 : 0);
    let peakCores = host.outsideThreads;
    for (let place = 0; place < count; place++) {
      const job = place < jobs.length ? jobs[place]! : newcomer!;
      const played = slots[place]!;
      played.weight = job.weight;
      played.threads = job.threads;
      played.startLeftMs = job.startLeftMs;
      played.runLeftMs = job.runLeftMs;
      played.place = place;
      peakCores += Math.max(job.threads, wantedCores(job));
    }
    let totalMs = 0;
    if (peakCores <= host.cores) {
      for (let place = 0; place < count; place++) {
        totalMs += finishMs[place] = slots[place]!.startLeftMs + slots[place]!.runLeftMs;
      }
      return totalMs;
    }
    for (let nowMs = 0; count > 0;) {
      const level = waterLevel(slots, count, host);
      let stepMs = Infinity;
      for (let index = 0; index < count; index++) {
        const job = slots[index]!;
        job.rate = rateAt(level, job);
        const leftMs = (job.startLeftMs > 0 ? job.startLeftMs : job.runLeftMs) / job.rate;
        if (leftMs < stepMs) stepMs = leftMs;
      }
      nowMs += stepMs;
      for (let index = count - 1; index >= 0; index--) {
        const job = slots[index]!;
        // The margin keeps rounding from leaving a crumb of the phase that ends now.
        const doneMs = stepMs * job.rate * (1 + 1e-9);
        if (job.startLeftMs > 0) job.startLeftMs = Math.max(0, job.startLeftMs - doneMs);
        else if (job.runLeftMs > doneMs) job.runLeftMs -= doneMs;
        else {
          totalMs += finishMs[job.place] = nowMs;
          slots[index] = slots[--count]!;
          slots[count] = job;
        }
      }
    }
    return totalMs;
  }
}
