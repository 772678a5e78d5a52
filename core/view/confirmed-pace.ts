/** Variances of logarithms: of pace between invokers, of its drift with each call, of a call. */
export const PACE_VARIANCE = { first: 0.3 ** 2, drift: 0.01 ** 2, ofCall: 0.25 ** 2 };
/** A standard deviation is about this many mean absolute deviations. */
const DEVIATION_PER_SPREAD = 1.3;
const FIRST_SPREAD = 0.3;
/** So that one call that is far out does not stand for all. Both are shares of the mean. */
const MAX_SURPRISE = 2;
const MAX_DISTANCE = 4;
/** A function's mean times follow about this many of its latest calls. */
export const MEMORY_CALLS = 20;

/** A function's run or start-up times, as a measure of the invokers that it runs on. */
export class Yardstick {
  count = 0;
  /** At a confirmed pace of 1. */
  meanMs = 0;
  /** The mean distance of a time from the mean, as a share of the mean. */
  spread = FIRST_SPREAD;
  private lastInvoker: ConfirmedPace | undefined = undefined;
  /** The share of the mean that comes from that invoker's unbroken run of calls. */
  private lastInvokersShare = 0;

  /** How much of the mean other invokers have given, at most. */
  shareFromOthersThan(invoker: ConfirmedPace): number {
    return invoker === this.lastInvoker ? 1 - this.lastInvokersShare : 1;
  }

  add(timeMs: number, invoker: ConfirmedPace): void {
    const gain = 1 / Math.min(++this.count, MEMORY_CALLS);
    if (this.count > 1) {
      const distance = Math.min(Math.abs(timeMs / this.meanMs - 1), MAX_DISTANCE);
      this.spread += gain * (distance - this.spread);
    }
    this.meanMs += gain * (timeMs - this.meanMs);
    this.lastInvokersShare = 1 - (1 - gain) * this.shareFromOthersThan(invoker);
    this.lastInvoker = invoker;
  }

  restore(count: number, meanMs: number, spread = this.spread): void {
    this.spread = spread;
    this.count = count;
    this.meanMs = meanMs;
  }
}

/**
 * An invoker's pace, from only the calls that can show it, and how uncertain that is. The pace that
 * forecasts use follows every call, which explains the times of the calls that stay there. But it
 * wanders too far to say whether a call would be quicker somewhere else.
 */
export class ConfirmedPace {
  /** Of the logarithm of the pace. */
  mean = 0;
  variance = PACE_VARIANCE.first;

  /** A Kalman step, for a call that took `tookMs` here without contention. */
  observe(yardstick: Yardstick, tookMs: number, varianceOfOutsideLoad: number): void {
    const { count, meanMs, spread } = yardstick;
    if (count > 0) {
      // Most calls of a function with a long tail take less than its mean, so the logarithm of this
      // ratio would make their invoker seem fast.
      const surprise = Math.min(tookMs / Math.exp(this.mean) / meanMs - 1, MAX_SURPRISE);
      const ofCall = Math.max(PACE_VARIANCE.ofCall, (DEVIATION_PER_SPREAD * spread) ** 2);
      const noise = ofCall + PACE_VARIANCE.first / count + varianceOfOutsideLoad;
      // A function that has lately run only here cannot tell this machine from the others.
      const relevance = yardstick.shareFromOthersThan(this) ** 2;
      const gain = (relevance * this.variance) / (relevance * this.variance + noise);
      const drift = (PACE_VARIANCE.drift * relevance * PACE_VARIANCE.ofCall) / ofCall;
      this.mean += gain * surprise;
      this.variance += drift - gain * this.variance;
    }
    yardstick.add(tookMs / Math.exp(this.mean), this);
  }
}
