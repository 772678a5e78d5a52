/** Interpolates geometrically between evenly spaced quantiles, which span orders of magnitude. */
export function quantileAt(quantiles: readonly number[], share: number): number {
  const position = share * (quantiles.length - 1);
  const step = Math.floor(position);
  return quantiles[step]! * (quantiles[step + 1]! / quantiles[step]!) ** (position - step);
}
