import { DEFAULT_IDLE_LIFETIME_MS } from '../openwhisk/container-pool';

/** A container that outlived the estimate by less than this may only have been removed late. */
const LATE_REMOVAL_RATIO = 1.05;
/** How far beyond the longest survival containers are then expected to last. */
const OPTIMISM_RATIO = 1.5;
/** One missing container may have crashed. This many show how long the invoker keeps them. */
const EXPIRIES_NEEDED = 3;
/**
 * OpenWhisk's default `pause-grace`, and a margin. A container that is reused later was resumed.
 */
const RESUMED_AFTER_MS = 12_000;
/** This many containers in a row that were gone too soon show that none is being reused. */
const MISSED_REUSES_NEEDED = 8;

/** The longest that any invoker is thought to keep an idle container. */
export class LifetimeCeiling {
  ms = DEFAULT_IDLE_LIFETIME_MS;

  noteSurvival(idleMs: number): void {
    if (idleMs > LATE_REMOVAL_RATIO * this.ms) this.ms = OPTIMISM_RATIO * idleMs;
  }
}

/**
 * Learns how long one invoker keeps an idle container, which no controller is told. A survival
 * raises the ceiling of all invokers, since they are usually configured alike. Containers that are
 * gone too soon lower the estimate of their own invoker alone, since that one may be broken.
 */
export class IdleLifetime {
  /** The shortest idle times after which a container was gone, ascending. No survival is longer. */
  expiriesMs: number[] = [];
  private missedReuses = 0;
  private shortestMissMs = Infinity;

  constructor(private readonly ceiling: LifetimeCeiling) {}

  get ms(): number {
    return Math.min(this.ceiling.ms, this.expiriesMs[EXPIRIES_NEEDED - 1] ?? Infinity);
  }

  /** False where containers vanish at once or when they are paused. */
  get reusesContainers(): boolean {
    return this.missedReuses < MISSED_REUSES_NEEDED;
  }

  hasSeenExpiryWithin(idleMs: number): boolean {
    return this.expiriesMs.length > 0 && this.expiriesMs[0]! <= idleMs;
  }

  noteSurvival(idleMs: number): void {
    this.ceiling.noteSurvival(idleMs);
    while (this.hasSeenExpiryWithin(idleMs)) this.expiriesMs.shift();
    if (idleMs < Math.min(RESUMED_AFTER_MS, this.shortestMissMs)) return;
    this.missedReuses = 0;
    this.shortestMissMs = Infinity;
  }

  /** For a container that was gone although nothing had evicted it. */
  noteExpiry(idleMs: number): void {
    this.expiriesMs = [...this.expiriesMs, idleMs].sort((a, b) => a - b).slice(0, EXPIRIES_NEEDED);
    if (idleMs >= DEFAULT_IDLE_LIFETIME_MS) return;
    this.missedReuses++;
    this.shortestMissMs = Math.min(this.shortestMissMs, idleMs);
  }
}
