import type { ThreadScan } from './sources/threads';

/**
 * Each entry costs reading a file or two of /proc, which is most of what a scoped collector spends.
 */
const ENTRIES_PER_SECOND = 75;
/** Half the load average's window. */
const MAX_PERIOD_MS = 30_000;

/** Counts runnable threads less often the more there is to read, so that the cost stays level. */
export class PacedScan {
  private runnable: number | undefined;
  private dueInMs = 0;

  constructor(private readonly scan: () => ThreadScan) {}

  /** The latest count, `elapsedMs` after the last call. */
  runnableThreads(elapsedMs: number): number | undefined {
    this.dueInMs -= elapsedMs;
    if (this.dueInMs <= 0) {
      const { runnable, entriesRead } = this.scan();
      this.runnable = runnable;
      this.dueInMs = Math.min(MAX_PERIOD_MS, (1000 * entriesRead) / ENTRIES_PER_SECOND);
    }
    return this.runnable;
  }
}
