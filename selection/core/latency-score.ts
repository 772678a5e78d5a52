/** The upper limits of the latency buckets, from the repository of MuLambda's author. */
const BUCKETS_MS = [10, 30, 60, 90, 150, 240, 390, 630, 1020];
/** From 60 ms on, each bucket is about this many times as long as the last. */
const BUCKET_RATIO = 1.62;
const SCORE_PER_LOG = 1 / BUCKETS_MS.length / Math.log(BUCKET_RATIO);
/** Flattens the curve where the buckets widen, below 60 ms. */
const OFFSET_MS = 20;
/** Where one more bucket would end. */
const BEND_MS = 1650;

/** The thesis's latency score: 1 up to 10 ms, falling in steps to 0 past 1,020 ms. */
export function bucketScore(latencyMs: number): number {
  const bucket = BUCKETS_MS.findIndex((limitMs) => latencyMs <= limitMs);
  return bucket < 0 ? 0 : 1 - bucket / BUCKETS_MS.length;
}

/**
 * A logarithmic score with the slope of `bucketScore`, but no steps and no floor, so that 2 s still
 * beats 20 s. Past `BEND_MS`, waiting lowers it linearly, because on a logarithm a long queue would
 * cost little more than a short one.
 */
export function smoothScore(unloadedMs: number, waitMs: number): number {
  const totalMs = unloadedMs + waitMs;
  const bendMs = Math.min(totalMs, Math.max(unloadedMs, BEND_MS));
  const beyond = (totalMs - bendMs) / (bendMs + OFFSET_MS);
  return 1 - SCORE_PER_LOG * (Math.log1p(bendMs / OFFSET_MS) + beyond);
}
