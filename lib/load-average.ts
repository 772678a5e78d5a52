const WINDOW_MS = 60_000;

/** Linux's one-minute load average, for a set of threads of which the kernel keeps none. */
export class LoadAverage {
  private average = 0;

  /** Takes `runnableThreads` as the count throughout `intervalMs`. Unknown gives unknown. */
  advance(runnableThreads: number | undefined, intervalMs: number): number | undefined {
    if (runnableThreads === undefined) return undefined;
    const decay = Math.exp(-intervalMs / WINDOW_MS);
    this.average = this.average * decay + runnableThreads * (1 - decay);
    return this.average;
  }
}

/** The mean count of runnable threads that moves a load average from `earlier` to `later`. */
export function runnableBetween(earlier: number, later: number, intervalMs: number): number {
  const decay = Math.exp(-intervalMs / WINDOW_MS);
  return (later - earlier * decay) / (1 - decay);
}
