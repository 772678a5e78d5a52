export const BYTES_PER_MB = 2 ** 20;
export const JOULES_PER_KWH = 3_600_000;

/** Of any message: one absurd figure would stay in the view's averages for good. */
export const MAX_DURATION_MS = 30 * 86_400_000;
