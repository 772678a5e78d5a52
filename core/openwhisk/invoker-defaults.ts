/** After so long, an idle container is paused. */
export const PAUSE_GRACE_MS = 10_000;
/** Measured, and not a setting. */
export const RESUME_MS = 48;
/** How many containers an invoker starts at once. */
export const PARALLEL_RUNS = 10;
