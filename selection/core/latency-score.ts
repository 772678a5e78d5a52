/** From the repository of MuLambda's author. */
const BUCKETS_MS = [10, 30, 60, 90, 150, 240, 390, 630, 1020];
/** From 60 ms on, each bucket is about this many times as long as the last. */
const BUCKET_RATIO = 1.62;
const SCORE_PER_LOG = 1 / BUCKETS_MS.length / Math.log(BUCKET_RATIO);
/** Flattens the curve where the buckets widen, below 60 ms. */
const OFFSET_MS = 20;
/** Where one more bucket would end. */
const BEND_MS = 1650;

/** The thesis's: 1 up to 10 ms, falling in steps to 0 past 1,020 ms. */
export function bucketScore(latencyMs: number): number {
  const bucket = BUCKETS_MS.findIndex((limitMs) => latencyMs <= limitMs);
  return bucket < 0 ? 0 : 1 - bucket / BUCKETS_MS.length;
}

/**
 * The same slope without steps or a floor, so that 2 s is still better than 20. Past the
 * bend, waiting counts in full: on a logarithm, a long queue would cost little more than a short.
 */
export function smoothScore(aloneMs: number, waitMs: number): number {
  const totalMs = aloneMs + waitMs;
  const bendMs = Math.min(totalMs, Math.max(aloneMs, BEND_MS));
  const beyond = (totalMs - bendMs) / (bendMs + OFFSET_MS);
  return 1 - SCORE_PER_LOG * (Math.log1p(bendMs / OFFSET_MS) + beyond);
}
