/** The kernel reports CPU times in USER_HZ, which is 100 on every architecture that Node runs on. */
export const TICK_MS = 10;

/**
 * A whole number, or NaN. NaN passes through all arithmetic, and the sampler then reports the
 * metric as missing.
 */
export function countOf(text: string | undefined): number {
  return text !== undefined && /^\s*\d+\s*$/.test(text) ? Number(text) : NaN;
}

/** The number on the line that starts with `key`, or NaN. */
export function keyedCountOf(text: string | undefined, key: string): number {
  return countOf(new RegExp(`^${key} (\\d+)$`, 'm').exec(text ?? '')?.[1]);
}
