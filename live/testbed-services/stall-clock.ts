/** A program that is starting takes more than this, and one that waits or retries takes less. */
const BUSY_CORES = 0.25;

export interface StartSample {
  readonly atMs: number;
  /** What the start still waits for. Any change of it is progress. */
  readonly awaited: string;
  /** The CPU time so far of each container that is awaited, by id. */
  readonly cpuTimesMs: ReadonlyMap<string, number>;
  /** The idle time so far of all the host's cores together. */
  readonly hostIdleMs: number;
}

/**
 * Tells a start that is stuck from one that is slow. It counts the time since the last progress in
 * which the host had CPU to spare, and yet nothing that is awaited used it.
 */
export class StallClock {
  stalledMs = 0;
  private previous: StartSample | undefined;

  add(sample: StartSample): void {
    const { previous } = this;
    this.previous = sample;
    if (previous?.awaited !== sample.awaited) {
      this.stalledMs = 0;
      return;
    }
    const elapsedMs = sample.atMs - previous.atMs;
    const busyMs = BUSY_CORES * elapsedMs;
    const isWorking = [...sample.cpuTimesMs].some(
      ([id, timeMs]) => timeMs - (previous.cpuTimesMs.get(id) ?? 0) >= busyMs,
    );
    const hasSpareCpu = sample.hostIdleMs - previous.hostIdleMs >= busyMs;
    if (hasSpareCpu && !isWorking) this.stalledMs += elapsedMs;
  }
}
