/** A tenth of the plugin's default deadline. */
const TOLERATED_LAG_MS = 5;
const SPELL_MS = 20;
/** Enough for a full garbage collection, and less than a collector's usual interval. */
const MAX_CREDIT_MS = 500;
/** Of all time, so that under lasting overload the other work is still done. */
const MAX_SHARE = 0.25;

/** A short spell in which the process has fallen behind its calls, and puts all else aside. */
export class Rush {
  private endsAtMs = -Infinity;
  private creditMs = MAX_CREDIT_MS;
  private creditedAtMs = 0;

  constructor(private readonly nowMs: () => number) {}

  /** It is 0 outside a rush. */
  get leftMs(): number {
    return Math.max(0, this.endsAtMs - this.nowMs());
  }

  /** `lagMs` is how long an event has waited to be handled. */
  noteLag(lagMs: number): void {
    if (lagMs <= TOLERATED_LAG_MS) return;
    const nowMs = this.nowMs();
    const earnedMs = MAX_SHARE * (nowMs - this.creditedAtMs);
    this.creditMs = Math.min(MAX_CREDIT_MS, this.creditMs + earnedMs);
    this.creditedAtMs = nowMs;
    const addedMs = SPELL_MS - this.leftMs;
    if (addedMs > this.creditMs) return;
    this.creditMs -= addedMs;
    this.endsAtMs = nowMs + SPELL_MS;
  }
}

/** The process has one, as it has one event loop. */
export const rush = new Rush(() => performance.now());
