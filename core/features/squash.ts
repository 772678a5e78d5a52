/**
 * Follows ln(1 + x) up to about x = 10, levels off at 4, and is several times quicker to compute.
 */
export function squash(value: number): number {
  return 4 - 4 / Math.sqrt(1 + value / 2);
}
