import { DEFAULT_IDLE_LIFETIME_MS } from '../../core/openwhisk/container-pool';
import { FIRST_FATAL_STATUS } from '../../core/protocol/timing-record';
import { percentile } from '../../lib/statistics';
import { MAX_IDLE_TIMEOUT_MS } from '../platform';
import { endMsOf, type DetailedTimeline } from '../timeline';
import { ASSUMED_DISPATCH_MS, MIN_LEAD_MS } from './clocks';

export const PAUSE_GRACE_MS = 10_000;
const BUCKET_MS = 10_000;
/**
 * The quantile that is taken of the waits. It is low, because queueing is caused by the scheduler
 * and is no property of the function.
 */
const UNQUEUED_SHARE = 0.25;

/**
 * Estimates a value so that neither queueing nor an incident moves it much: it takes the median in
 * each bucket of time, and then a low quantile of those. Buckets count equally, since an incident
 * has far more than its share of cold starts. NaN if there are no calls.
 */
export function robustEstimate(
  { arrivedMs }: DetailedTimeline,
  calls: readonly number[],
  values: Float32Array,
): number {
  const buckets = new Map<number, number[]>();
  for (const call of calls) {
    const bucket = Math.floor(arrivedMs[call]! / BUCKET_MS);
    if (!buckets.has(bucket)) buckets.set(bucket, []);
    buckets.get(bucket)!.push(values[call]!);
  }
  const medians = [...buckets.values()].map((some) => percentile(some, 0.5));
  return percentile(medians, UNQUEUED_SHARE);
}

export interface WarmWaits {
  readonly dispatchMs: number;
  /** Undefined if no call found its container paused. */
  readonly resumeMs: number | undefined;
  /** How long idle containers seem to live. Evictions can make that look shorter than it is. */
  readonly idleLifetimeMs: number;
}

export function warmWaitsOf(timeline: DetailedTimeline, inOverload: Uint8Array): WarmWaits {
  const { waitMs, initMs } = timeline.details;
  const idleMs = idleTimesMs(timeline);
  const calls = [...idleMs.keys()];
  const warm = calls.filter((call) => !initMs[call]);
  const waitOf = (isPaused: boolean): number => {
    const some = warm.filter(
      (call) => !inOverload[call] && idleMs[call]! > PAUSE_GRACE_MS === isPaused,
    );
    const usualMs = robustEstimate(timeline, some, waitMs);
    // With the clocks aligned, a longer wait is queueing, which the replay must find by itself.
    return usualMs <= MIN_LEAD_MS ? usualMs : NaN;
  };
  const [promptMs, pausedMs] = [waitOf(false), waitOf(true)];
  const dispatchMs = [promptMs, Math.min(pausedMs, ASSUMED_DISPATCH_MS), ASSUMED_DISPATCH_MS].find(
    (ms) => !Number.isNaN(ms),
  )!;
  const survivedMs = warm.reduce((longest, call) => Math.max(longest, idleMs[call]! || 0), 0);
  const goneAfterMs = idleMs.reduce(
    (least, ms) => (ms > survivedMs ? Math.min(least, ms) : least),
    Infinity,
  );
  return {
    dispatchMs,
    resumeMs: Number.isNaN(pausedMs) ? undefined : Math.max(0, pausedMs - dispatchMs),
    idleLifetimeMs: warm.length === 0 ? 0 : lifetimeBetween(survivedMs, goneAfterMs),
  };
}

/**
 * Estimates the idle lifetime. Some container was still there after `survivedMs` of idleness, and
 * none was after `goneAfterMs`.
 */
function lifetimeBetween(survivedMs: number, goneAfterMs: number): number {
  const allowsDefault =
    survivedMs <= DEFAULT_IDLE_LIFETIME_MS && goneAfterMs >= DEFAULT_IDLE_LIFETIME_MS;
  if (allowsDefault) return DEFAULT_IDLE_LIFETIME_MS;
  const betweenMs = Math.min((survivedMs + goneAfterMs) / 2, 1.5 * survivedMs + PAUSE_GRACE_MS);
  return Math.min(MAX_IDLE_TIMEOUT_MS, Math.ceil(betweenMs));
}

/**
 * How long each call's function had been idle when the call came; NaN if no earlier call had left a
 * container.
 */
function idleTimesMs(timeline: DetailedTimeline): Float64Array {
  const { arrivedMs, callsOf, details } = timeline;
  const idleMs = new Float64Array(arrivedMs.length).fill(NaN);
  for (const calls of callsOf) {
    let lastEndMs: number | undefined;
    for (const call of calls) {
      if (lastEndMs !== undefined) idleMs[call] = Math.max(0, arrivedMs[call]! - lastEndMs);
      if (details.statusCode[call]! >= FIRST_FATAL_STATUS) continue;
      lastEndMs = Math.max(lastEndMs ?? 0, endMsOf(timeline, call));
    }
  }
  return idleMs;
}
