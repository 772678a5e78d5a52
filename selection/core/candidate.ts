import { DEFAULT_IDLE_LIFETIME_MS } from '../../core/openwhisk/container-pool';
import { emptyFigures, fade, learn, type Circumstances, type Figures } from './figures';
import type { Feedback } from './messages';
import type { Variant } from './variant';

/** How long a selection counts as load without showing in the event stream. */
const PENDING_LIFETIME_MS = 2000;
/** What is known of a variant counts half once it has been passed over this often. */
const HALF_LIFE_SELECTIONS = 500;
/** After failures, it sits out twice as many selections for each, within these. */
const MAX_STRIKES = 8;
const MAX_BACK_OFF_MS = 60_000;

/** What the cluster shows of one variant, for its own namespace's calls. */
export interface VariantLoad {
  readonly callsInFlight: number;
  /** Calls that idle containers could take at once. Undefined if the cluster cannot tell. */
  readonly warmSlots: number | undefined;
  /** The wait for room for a new container. */
  readonly queueMs: number;
}

export interface Pending {
  readonly atMs: number;
}

/** A variant with all that is known of it, as of the last `observe`. */
export class Candidate {
  figures: Figures;
  /** Its calls in flight, with those that have only been selected. */
  load = 0;
  isWarm = false;
  queueMs = 0;
  /** A caller's bad input fails too, so one failure must cost a variant little. */
  isBackedOff = false;
  /** The score that it would have gained callers, had it had a container ready. */
  forgoneScore = 0;
  /** Since its last report. */
  private timesConsidered = 0;
  private reportedAtMs = -Infinity;
  private strikes = 0;
  private hasJustFailed = false;
  private readonly pending = new Set<Pending>();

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
      this.timesConsidered < 2 ** this.strikes &&
      nowMs - this.reportedAtMs < MAX_BACK_OFF_MS;
  }

  /** Counts the call at once, so that a burst does not herd. */
  noteSelected(nowMs: number): Pending {
    const pending = { atMs: nowMs };
    this.pending.add(pending);
    return pending;
  }

  /** The cluster now counts the call itself. Without `pending`, it is taken for the oldest. */
  release(pending: Pending | undefined = this.pending.values().next().value): void {
    if (pending) this.pending.delete(pending);
  }

  report(circumstances: Circumstances, feedback: Feedback, nowMs: number): void {
    fade(this.figures, this.freshness);
    learn(this.figures, circumstances, feedback);
    this.hasJustFailed = feedback.outcome === 'failed';
    this.strikes = Math.max(0, Math.min(this.strikes + (this.hasJustFailed ? 1 : -1), MAX_STRIKES));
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
