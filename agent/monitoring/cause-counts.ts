export const MINUTES_KEPT = 60;
const MINUTE_MS = 60_000;

/** How often each cause has come: since the start, and in each minute of the last hour. */
export class CauseCounts<Cause extends string> {
  readonly totals: Record<Cause, number>;
  private readonly slots: { minute: number; counts: Record<Cause, number> }[] = [];

  constructor(readonly causes: readonly Cause[]) {
    this.totals = this.zeros();
  }

  add(cause: Cause, atMs: number): void {
    const minute = Math.floor(atMs / MINUTE_MS);
    let slot = this.slots[minute % MINUTES_KEPT];
    if (slot?.minute !== minute) {
      this.slots[minute % MINUTES_KEPT] = slot = { minute, counts: this.zeros() };
    }
    slot.counts[cause]++;
    this.totals[cause]++;
  }

  /** The oldest first, and last the one that is under way. */
  byMinute(nowMs: number): Record<Cause, number>[] {
    const first = Math.floor(nowMs / MINUTE_MS) - MINUTES_KEPT + 1;
    return Array.from({ length: MINUTES_KEPT }, (_, offset) => {
      const slot = this.slots[(first + offset) % MINUTES_KEPT];
      return slot?.minute === first + offset ? slot.counts : this.zeros();
    });
  }

  private zeros(): Record<Cause, number> {
    return Object.fromEntries(this.causes.map((cause) => [cause, 0])) as Record<Cause, number>;
  }
}
