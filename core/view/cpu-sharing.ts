/** A call that has a container, as far as the view can tell what it still has to do. */
export interface Job {
  /** Its memory limit, which its CPU shares follow. */
  readonly weight: number;
  /** The cores that its run keeps busy. Its start-up wants one. */
  threads: number;
  /** What is left of each phase, if it had the cores that it wants. */
  startLeftMs: number;
  runLeftMs: number;
}

export function wantedCores(job: Job): number {
  return job.startLeftMs > 0 ? 1 : job.threads;
}

/** The cores for each unit of weight: a job gets that or what it wants, whichever is less. */
export function waterLevel(jobs: readonly Job[], cores: number): number {
  let level = 0;
  for (;;) {
    let freeCores = cores;
    let hungryWeight = 0;
    for (const job of jobs) {
      const wanted = wantedCores(job);
      if (wanted <= level * job.weight) freeCores -= wanted;
      else hungryWeight += job.weight;
    }
    if (hungryWeight === 0) return Infinity;
    const next = freeCores / hungryWeight;
    if (next <= level) return level;
    level = next;
  }
}

/** A job's speed as a share of its speed alone on enough cores. */
export function rateAt(level: number, job: Job): number {
  return Math.min(1, (level * job.weight) / wantedCores(job));
}

export interface Drain {
  /** The sum of the jobs' finishing times. */
  readonly totalMs: number;
  readonly firstMs: number;
  /** When the job that was given last finishes. */
  readonly newestMs: number;
}

/** Plays the jobs to their ends, as if no other came. */
export function drain(given: readonly Job[], cores: number): Drain {
  const jobs = given.map(({ weight, threads, startLeftMs, runLeftMs }): Job => {
    return { weight, threads, startLeftMs, runLeftMs };
  });
  const newest = jobs.at(-1);
  let nowMs = 0;
  let totalMs = 0;
  let firstMs = Infinity;
  let newestMs = 0;
  while (jobs.length > 0) {
    const level = waterLevel(jobs, cores);
    let stepMs = Infinity;
    for (const job of jobs) {
      stepMs = Math.min(stepMs, (job.startLeftMs || job.runLeftMs) / rateAt(level, job));
    }
    nowMs += stepMs;
    for (let index = jobs.length - 1; index >= 0; index--) {
      const job = jobs[index]!;
      // The margin keeps rounding from leaving a crumb of the phase that ends now.
      const doneMs = stepMs * rateAt(level, job) * (1 + 1e-9);
      if (job.startLeftMs > 0) job.startLeftMs = Math.max(0, job.startLeftMs - doneMs);
      else if (job.runLeftMs > doneMs) job.runLeftMs -= doneMs;
      else {
        totalMs += nowMs;
        firstMs = Math.min(firstMs, nowMs);
        if (job === newest) newestMs = nowMs;
        jobs[index] = jobs[jobs.length - 1]!;
        jobs.pop();
      }
    }
  }
  return { totalMs, firstMs, newestMs };
}
