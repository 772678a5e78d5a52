export const BYTES_PER_MB = 2 ** 20;
export const JOULES_PER_KWH = 3_600_000;

/**
 * The longest duration that any message may state. One absurd figure would distort the view's
 * averages for good.
 */
export const MAX_DURATION_MS = 30 * 86_400_000;
