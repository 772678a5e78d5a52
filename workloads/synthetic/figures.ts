import type { Rhythm } from '../service/series';
import type { WindowShape } from '../window-pool';

/** The windows that the figures describe. Calls are placed one by one, hence the cap. */
export const FITTED_SHAPE: WindowShape = { minutes: 60, maxCalls: 10_000 };

/** How calls are arranged in the windows of one band of traffic. */
export interface BandFigures {
  /** The band takes the windows that have at least this many calls, up to the next band's. */
  readonly minCalls: number;
  /** The share of windows that are steadier than random arrivals, as a timer's are. */
  readonly steadyShare: number;
  /** For the others: quantiles of the dispersion (variance over mean) of calls a minute... */
  readonly dispersionQuantiles: readonly number[];
  /** ...and how long a burst typically lasts. */
  readonly burstMinutes: number;
}

/** Quantiles are evenly spaced, from the least value to the greatest. */
export interface Figures {
  readonly callsQuantiles: readonly number[];
  readonly bands: readonly BandFigures[];
}

export const DAY_MINUTES = 1440;

/** The functions that have calls in about as many minutes of a day. Each list is of quantiles. */
export interface DayBand {
  /** Of all functions. */
  readonly share: number;
  readonly activeMinutes: readonly number[];
  readonly callsPerActiveMinute: readonly number[];
  /** The longest pause, as a share of all idle minutes. For many functions it is the night. */
  readonly longestPauseShare: readonly number[];
  /** How unevenly the other idle minutes fall into pauses, and the calls into the active minutes. */
  readonly pauseUnevenness: readonly number[];
  readonly callUnevenness: readonly number[];
}

/** What the generator of whole days needs. */
export interface DayFigures {
  readonly timers: readonly (Rhythm & { readonly share: number })[];
  readonly bands: readonly DayBand[];
}
