/** Like ln(1 + x) up to about 10, level at 4, and several times quicker. */
export function squash(value: number): number {
  return 4 - 4 / Math.sqrt(1 + value / 2);
}
