import { mean, sum, variance } from '../../lib/statistics';
import type { TraceWindow } from '../window-pool';
import type { BandFigures, Figures } from './figures';
import { quantilesOf, rounded } from './quantiles';

const BAND_MIN_CALLS = [1, 8, 24, 72, 216];
const CALLS_STEPS = 20;
const DISPERSION_STEPS = 5;
/** Random arrivals have a dispersion of 1, and over an hour they rarely fall below this. */
const MAX_STEADY_DISPERSION = 0.7;
const MAX_BURST_CORRELATION = 0.9;

/** Summarises windows of `FITTED_SHAPE` in the few figures that the generator needs. */
export function fitFigures(windows: readonly TraceWindow[]): Figures {
  const bands = BAND_MIN_CALLS.flatMap((minCalls, index) => {
    const nextMinCalls = BAND_MIN_CALLS[index + 1] ?? Infinity;
    const members = windows.filter(({ calls }) => calls >= minCalls && calls < nextMinCalls);
    return members.length > 0 ? [fitBand(minCalls, members)] : [];
  });
  const calls = windows.map((window) => window.calls);
  return { callsQuantiles: quantilesOf(calls, CALLS_STEPS), bands };
}

/** Variance over mean: 0 for a steady rate, 1 for random arrivals, more for bursts. */
export function dispersion(counts: Uint32Array): number {
  return variance(counts) / mean(counts);
}

function fitBand(minCalls: number, windows: readonly TraceWindow[]): BandFigures {
  const uneven = windows
    .map((window) => window.callsByMinute)
    .filter((counts) => dispersion(counts) > MAX_STEADY_DISPERSION);
  return {
    minCalls,
    steadyShare: rounded(1 - uneven.length / windows.length),
    dispersionQuantiles: quantilesOf(
      uneven.length ? uneven.map(dispersion) : [1],
      DISPERSION_STEPS,
    ),
    burstMinutes: rounded(burstMinutes(uneven)),
  };
}

/** Bursts that last w minutes correlate neighbouring minutes' excess variance by 1 - 1/w. */
function burstMinutes(series: readonly Uint32Array[]): number {
  const excess = sum(series.map((counts) => Math.max(0, 1 - 1 / dispersion(counts))));
  const correlation = excess > 0 ? sum(series.map(neighbourCorrelation)) / excess : 0;
  return 1 / (1 - Math.min(Math.max(correlation, 0), MAX_BURST_CORRELATION));
}

function neighbourCorrelation(counts: Uint32Array): number {
  const centre = mean(counts);
  const products = Array.from(
    counts.subarray(1),
    (count, minute) => (count - centre) * (counts[minute]! - centre),
  );
  return mean(products) / variance(counts);
}
