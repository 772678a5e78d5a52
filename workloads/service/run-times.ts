import { logDeviationOf, type Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import type { RunTimes } from '../traces/layout';
import type { Series } from './series';

/** Traces round to whole milliseconds, so some of their calls take none. */
const MIN_RUN_MS = 1;
const DRAWS = 200;

/** A function's run times as they are played. */
export interface RunFactors {
  readonly meanMs: number;
  readonly variation: number;
  /** Multiples of the mean: one for each of the series' `runsMs`, or some to draw from. */
  readonly factors: Float32Array;
  readonly isDrawn: boolean;
  /** Whether any run was longer than the limit. */
  readonly isCut: boolean;
}

/** Undefined if the series has no run time. Its gaps get the mean of the rest. */
export function ownRunFactors(
  { runsMs, counts, offsetsUs }: Series,
  maxRunMs: number,
): RunFactors | undefined {
  if (!runsMs || runsMs.every(Number.isNaN)) return undefined;
  return { ...factorsOf(runsMs, maxRunMs, offsetsUs ? undefined : counts), isDrawn: false };
}

/**
 * Run times with the given mean, before any are cut. They are spread as the percentiles are, or
 * without those by `variation`.
 */
export function drawnRunFactors(
  { meanMs, percentiles }: Omit<RunTimes, 'calls'>,
  { maxRunMs, runVariation }: { maxRunMs: number; runVariation: number },
  random: Random,
): RunFactors {
  const shape = new Float32Array(DRAWS).map((_, draw) =>
    percentiles.length > 1
      ? percentileAt(percentiles, (draw + 0.5) / DRAWS)
      : random.logNormal(logDeviationOf(runVariation)),
  );
  const scale = meanMs / mean(shape);
  return {
    ...factorsOf(
      shape.map((value) => value * scale),
      maxRunMs,
    ),
    isDrawn: true,
  };
}

/** It interpolates geometrically, since neighbouring percentiles can be orders of magnitude apart. */
function percentileAt(percentiles: RunTimes['percentiles'], share: number): number {
  const low = percentiles.findLast((one) => one.share <= share) ?? percentiles[0]!;
  const high = percentiles.find((one) => one.share > share) ?? low;
  const [lowMs, highMs] = [Math.max(low.runMs, MIN_RUN_MS), Math.max(high.runMs, MIN_RUN_MS)];
  const step = high.share === low.share ? 0 : (share - low.share) / (high.share - low.share);
  return lowMs * (highMs / lowMs) ** step;
}

function factorsOf(
  runsMs: Float32Array,
  maxRunMs: number,
  weights?: Uint32Array,
): Omit<RunFactors, 'isDrawn'> {
  const limited = runsMs.map((runMs) => Math.min(Math.max(runMs, MIN_RUN_MS), maxRunMs));
  let [calls, totalMs, squares] = [0, 0, 0];
  limited.forEach((runMs, index) => {
    if (Number.isNaN(runMs)) return;
    const weight = weights?.[index] ?? 1;
    calls += weight;
    totalMs += weight * runMs;
    squares += weight * runMs ** 2;
  });
  const meanMs = totalMs / calls;
  return {
    meanMs,
    variation: Math.sqrt(Math.max(0, squares / calls / meanMs ** 2 - 1)),
    factors: limited.map((runMs) => runMs / meanMs || 1),
    isCut: runsMs.some((runMs) => runMs > maxRunMs),
  };
}
