export const STEP_MS = 5000;
export const STEPS_KEPT = 60;
const SHORTEST_MS = 0.001;
/** With this many, a bin's middle is within 4.5 % of every value in it. */
const BINS_PER_DOUBLING = 8;
/** Up to 71 minutes. */
const BINS = 32 * BINS_PER_DOUBLING;

export interface TimelineStep {
  readonly count: number;
  /** Both are NaN for a step without values. */
  readonly medianMs: number;
  readonly p99Ms: number;
}

/** The distribution of a duration in each of the latest steps of time, in fixed memory. */
export class Timeline {
  private readonly bins = new Uint32Array(STEPS_KEPT * BINS);
  private readonly counts = new Uint32Array(STEPS_KEPT);
  /** Which step since 1970 each slot holds. */
  private readonly steps = new Float64Array(STEPS_KEPT);

  add(atMs: number, durationMs: number): void {
    const step = Math.floor(atMs / STEP_MS);
    const slot = step % STEPS_KEPT;
    if (this.steps[slot] !== step) {
      this.steps[slot] = step;
      this.counts[slot] = 0;
      this.bins.fill(0, slot * BINS, (slot + 1) * BINS);
    }
    const doublings = Math.log2(Math.max(1, durationMs / SHORTEST_MS));
    this.bins[slot * BINS + Math.min(BINS - 1, Math.floor(doublings * BINS_PER_DOUBLING))]!++;
    this.counts[slot]!++;
  }

  /** The oldest first, and last the one that is under way. */
  read(nowMs: number, length: number = STEPS_KEPT): TimelineStep[] {
    const first = Math.floor(nowMs / STEP_MS) - length + 1;
    return Array.from({ length }, (_, offset) => {
      const slot = (first + offset) % STEPS_KEPT;
      if (this.steps[slot] !== first + offset) return { count: 0, medianMs: NaN, p99Ms: NaN };
      const count = this.counts[slot]!;
      return { count, medianMs: this.quantileMs(slot, 0.5), p99Ms: this.quantileMs(slot, 0.99) };
    });
  }

  private quantileMs(slot: number, share: number): number {
    let left = share * this.counts[slot]!;
    let bin = 0;
    while (bin < BINS - 1 && (left -= this.bins[slot * BINS + bin]!) > 0) bin++;
    return SHORTEST_MS * 2 ** ((bin + 0.5) / BINS_PER_DOUBLING);
  }
}
