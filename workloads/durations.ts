import { z } from 'zod';

export const MAX_DURATION_MS = 3_600_000;
const YEAR_MS = 365 * 24 * MAX_DURATION_MS;

/** Of one call, or of one step in it. */
export const durationMs = z.number().min(0).max(MAX_DURATION_MS);
/** Of something in a cluster's life. */
export const longDurationMs = z.number().min(0).max(YEAR_MS);
