import { mean, sum, variance } from './statistics';
import { criticalT } from './student-t';

export const CONFIDENCE = 0.95;

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** Calls of one episode delay each other, so the episode is the independent unit, not the call. */
export interface EpisodeTotal {
  readonly calls: number;
  /** Of the figure, such as completion time, over those calls. */
  readonly total: number;
}

export function pooledMean(episodes: readonly EpisodeTotal[]): number {
  return sum(episodes.map(({ total }) => total)) / sum(episodes.map((e) => e.calls));
}

/** For the mean over all calls. Null with one episode, which shows no spread. */
export function meanInterval(episodes: readonly EpisodeTotal[]): Interval | null {
  return intervalAround(pooledMean(episodes), influences(episodes));
}

/** For a share of all calls, which may be 0 and so has no logarithm. It stays within 0 and 1. */
export function shareInterval(episodes: readonly EpisodeTotal[]): Interval | null {
  const interval = plainMeanInterval(linearised(episodes));
  return interval && { low: Math.max(0, interval.low), high: Math.min(1, interval.high) };
}

/** For mean / reference's mean - 1. Both lists hold the same workloads in the same order. */
export function relativeDifferenceInterval(
  episodes: readonly EpisodeTotal[],
  reference: readonly EpisodeTotal[],
): Interval | null {
  const ofReference = influences(reference);
  const ratio = intervalAround(
    pooledMean(episodes) / pooledMean(reference),
    influences(episodes).map((influence, episode) => influence - ofReference[episode]!),
  );
  return ratio && { low: ratio.low - 1, high: ratio.high - 1 };
}

/** For mean - reference's mean, paired in the same way. Either mean may be zero, as a rate can. */
export function differenceInterval(
  episodes: readonly EpisodeTotal[],
  reference: readonly EpisodeTotal[],
): Interval | null {
  const ofReference = linearised(reference);
  return plainMeanInterval(linearised(episodes).map((value, at) => value - ofReference[at]!));
}

/** For a figure that may be negative, from one value for each episode. */
export function plainMeanInterval(values: readonly number[]): Interval | null {
  const degrees = values.length - 1;
  if (degrees < 1) return null;
  const halfWidth = criticalT(CONFIDENCE, degrees) * Math.sqrt(variance(values) / degrees);
  return { low: mean(values) - halfWidth, high: mean(values) + halfWidth };
}

/** A value for each episode, whose plain mean has the pooled mean's value and variance. */
function linearised(episodes: readonly EpisodeTotal[]): number[] {
  const [pooled, meanCalls] = [pooledMean(episodes), mean(episodes.map(({ calls }) => calls))];
  return episodes.map(({ total, calls }) => pooled + (total - pooled * calls) / meanCalls);
}

/** How far each episode moves the logarithm of the pooled mean (the delta method). They sum to 0. */
function influences(episodes: readonly EpisodeTotal[]): number[] {
  const allTotal = sum(episodes.map(({ total }) => total));
  const allCalls = sum(episodes.map(({ calls }) => calls));
  return episodes.map(({ total, calls }) => total / allTotal - calls / allCalls);
}

/** Symmetric in the logarithm, because times are positive and skewed to the right. */
function intervalAround(estimate: number, logInfluences: readonly number[]): Interval | null {
  const count = logInfluences.length;
  if (count < 2 || !(estimate > 0)) return null;
  const logVariance = (count / (count - 1)) * sum(logInfluences.map((value) => value ** 2));
  const factor = Math.exp(criticalT(CONFIDENCE, count - 1) * Math.sqrt(logVariance));
  return { low: estimate / factor, high: estimate * factor };
}
