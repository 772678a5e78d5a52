import { DEFAULT_IDLE_LIFETIME_MS } from '../../core/openwhisk/container-pool';
import { emptyFigures, decay, learn, type SelectionContext, type Figures } from './figures';
import type { Feedback } from './messages';
import type { Variant } from './variant';

/** How long a selection counts as load without being placed. By default a call may be held for 5 s. */
const PENDING_LIFETIME_MS = 6000;
/** A variant's figures have half their weight once it has been passed over this many times. */
const HALF_LIFE_SELECTIONS = 500;
/** Each failure doubles the number of selections that a variant sits out, up to these limits. */
const MAX_BACK_OFF_EXPONENT = 8;
const MAX_BACK_OFF_MS = 60_000;

/** What the cluster shows of one variant, for its own namespace's calls. */
export interface VariantLoad {
  readonly callsInFlight: number;
  /** Calls that idle containers could take at once. Undefined if the cluster cannot tell. */
  readonly warmSlots: number | undefined;
  /** The wait for room for a new container. */
  readonly queueMs: number;
}

export interface PendingSelection {
  readonly atMs: number;
}

/** A variant, its learned figures, and its load as of the last `observe`. */
export class Candidate {
  figures: Figures;
  /** Its calls in flight, including those that have been selected and are not yet in the stream. */
  load = 0;
  isWarm = false;
  queueMs = 0;
  /**
   * Whether it sits out after a failure. The back-off starts short, because a caller's bad input
   * also makes a call fail.
   */
  isBackedOff = false;
  /** The score that callers have lost so far because it had no warm container. */
  regret = 0;
  /** How many selections it has been a candidate in since its last report. */
  private timesConsidered = 0;
  private reportedAtMs = -Infinity;
  private backOffExponent = 0;
  private hasJustFailed = false;
  private readonly pending = new Set<PendingSelection>();

  constructor(readonly variant: Variant) {
    this.figures = emptyFigures(variant.updatedMs);
  }

  /** From 1 down to 0: how far its figures can still be trusted. */
  get freshness(): number {
    return HALF_LIFE_SELECTIONS / (HALF_LIFE_SELECTIONS + this.timesConsidered);
  }

  observe({ callsInFlight, warmSlots, queueMs }: VariantLoad, nowMs: number): void {
    if (this.pending.size > 0) this.expirePending(nowMs);
    this.timesConsidered++;
    this.load = callsInFlight + this.pending.size;
    this.isWarm =
      warmSlots === undefined
        ? nowMs - this.reportedAtMs < DEFAULT_IDLE_LIFETIME_MS
        : warmSlots > this.pending.size;
    this.queueMs = queueMs;
    this.isBackedOff =
      this.hasJustFailed &&
      this.timesConsidered < 2 ** this.backOffExponent &&
      nowMs - this.reportedAtMs < MAX_BACK_OFF_MS;
  }

  /** Counts the call as load at once, so that a burst does not all go to the same variant. */
  noteSelected(nowMs: number): PendingSelection {
    const pending = { atMs: nowMs };
    this.pending.add(pending);
    return pending;
  }

  /**
   * Stops counting a selection as load, because the cluster's view now has the call or it has
   * ended. By default it takes the oldest.
   */
  release(pending: PendingSelection | undefined = this.pending.values().next().value): void {
    if (pending) this.pending.delete(pending);
  }

  report(context: SelectionContext, feedback: Feedback, nowMs: number): void {
    decay(this.figures, this.freshness);
    learn(this.figures, context, feedback);
    this.hasJustFailed = feedback.outcome === 'failed';
    this.backOffExponent = Math.max(
      0,
      Math.min(this.backOffExponent + (this.hasJustFailed ? 1 : -1), MAX_BACK_OFF_EXPONENT),
    );
    this.timesConsidered = 0;
    this.reportedAtMs = nowMs;
  }

  private expirePending(nowMs: number): void {
    for (const pending of this.pending) {
      if (nowMs - pending.atMs < PENDING_LIFETIME_MS) return;
      this.pending.delete(pending);
    }
  }
}
