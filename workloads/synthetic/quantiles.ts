import { percentile } from '../../lib/statistics';

/** The extremes are single windows, which would stretch the outer steps far too much. */
const TRIMMED_SHARE = 0.01;

/** Interpolates geometrically between evenly spaced quantiles, which span orders of magnitude. */
export function quantileAt(quantiles: readonly number[], share: number): number {
  const position = share * (quantiles.length - 1);
  const step = Math.floor(position);
  return quantiles[step]! * (quantiles[step + 1]! / quantiles[step]!) ** (position - step);
}

export function quantilesOf(values: readonly number[], steps: number): number[] {
  return Array.from({ length: steps + 1 }, (_, step) => {
    const share = Math.min(Math.max(step / steps, TRIMMED_SHARE), 1 - TRIMMED_SHARE);
    return rounded(percentile(values, share));
  });
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
