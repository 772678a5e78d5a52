const GAPS_KEPT = 12;
/** Keeps the first guess above 0 for the first calls that a view sees. */
const LEAST_FIRST_GAP_MS = 2000;

/**
 * When the calls come that can share a container, which are those of one revision of an action from
 * one caller.
 */
export class CallPattern {
  /** The latest, in no order. */
  readonly gapsMs: number[] = [];
  /** These two are NaN until it has had a call. */
  lastArrivalMs = NaN;
  meanGapMs = NaN;
  private gaps = 0;

  /** `watchedMs` is how long the view has been told of calls. */
  noteArrival(nowMs: number, watchedMs: number): void {
    const gapMs = Math.max(0, nowMs - this.lastArrivalMs);
    this.lastArrivalMs = nowMs;
    if (Number.isNaN(gapMs)) {
      // An action that had no call for as long as anyone has watched is likely to be a rare one.
      this.meanGapMs = watchedMs + LEAST_FIRST_GAP_MS;
      return;
    }
    this.gapsMs[this.gaps++ % GAPS_KEPT] = gapMs;
    this.meanGapMs += (gapMs - this.meanGapMs) / Math.min(this.gaps, GAPS_KEPT);
  }
}
