export interface StartSample {
  readonly atMs: number;
  /** What the start still waits for. Any change of it is progress. */
  readonly awaited: string;
  /** The awaited containers that have a thread which runs, or waits for a CPU or a disk. */
  readonly activeIds: readonly string[];
}

/**
 * Tells a start that is stuck from one that is slow. A program that is starting is active at nearly
 * every moment, however little CPU it gets, while one that waits or retries mostly sleeps. So this
 * counts the time since the last progress in which no container was active twice in a row.
 */
export class StallClock {
  stalledMs = 0;
  private previous: StartSample | undefined;

  add(sample: StartSample): void {
    const { previous } = this;
    this.previous = sample;
    if (previous?.awaited !== sample.awaited) this.stalledMs = 0;
    else if (!sample.activeIds.some((id) => previous.activeIds.includes(id))) {
      this.stalledMs += sample.atMs - previous.atMs;
    }
  }
}
