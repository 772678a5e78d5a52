import type { TrackedCall } from './tracked-call';

export interface ObservedTimes {
  readonly runMs?: number;
  readonly startMs?: number;
}

/**
 * What a completed call shows of its function, without the time that it was held or queued: from
 * its timing record if one came, else from its ack and the function's usual run time.
 */
export function observedTimes(call: TrackedCall, usualRunMs: number): ObservedTimes {
  // The time of a crash or a timeout says nothing of the next call.
  if (call.acknowledgement !== 'ok' || (call.timing?.statusCode ?? 0) > 1) return {};
  if (call.timing) {
    const { runMs, initMs, waitMs } = call.timing;
    if (initMs === 0 || call.isDisturbed) return { runMs };
    const queuedMs = call.startedAtMs - call.placedAtMs;
    return { runMs, startMs: initMs + Math.max(0, waitMs - call.waitedMs - queuedMs) };
  }
  if (call.isDisturbed) return {};
  const busyMs = Math.max(0, call.completedAtMs! - call.startedAtMs);
  // Until a warm call has been seen, all of a cold one counts as start-up.
  return call.guessedCold ? { startMs: Math.max(0, busyMs - usualRunMs) } : { runMs: busyMs };
}
