import type { TimingRecord } from '../protocol/timing-record';
import type { TrackedCall } from './tracked-call';

/**
 * The most by which an invoker's figures may exceed what the agent saw, while no clock is wrong.
 */
const CLOCK_TOLERANCE_MS = 250;

/**
 * While a function has only run cold, its start-up time includes its run, so no more than this
 * counts.
 */
const USUAL_START_MS = 1500;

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
  if (call.timing) return recordedTimes(call, call.timing);
  if (call.isDisturbed) return {};
  const busyMs = Math.max(0, call.completedAtMs! - call.startedAtMs);
  // Until a warm call has been seen, all of a cold one counts as start-up.
  const wasCold = call.wasColdByAck ?? call.guessedCold;
  return wasCold ? { startMs: Math.max(0, busyMs - usualRunMs) } : { runMs: busyMs };
}

/**
 * Whether a call without a timing record started cold, where its ack leaves little doubt. That is so
 * only for a function whose run is short beside its start-up. Otherwise the result is undefined.
 */
export function wasColdByAck(
  call: TrackedCall,
  usual: { runMs: number; runCalls: number; startMs: number; startCalls: number } | undefined,
): boolean | undefined {
  if (!usual?.startCalls || call.acknowledgement !== 'ok' || call.isDisturbed) return undefined;
  const busyMs = call.completedAtMs! - call.startedAtMs;
  const startMs = usual.runCalls > 0 ? usual.startMs : Math.min(usual.startMs, USUAL_START_MS);
  if (busyMs < startMs / 2) return false;
  const isShort = usual.runCalls > 0 && usual.runMs < startMs / 2;
  return isShort && busyMs > usual.runMs + startMs / 2 ? true : undefined;
}

/**
 * OpenWhisk takes its times from the time of day, and the wait from that of two hosts. So they are
 * checked against the call's whole time, which the agent has measured on a steady clock.
 */
function recordedTimes(call: TrackedCall, { runMs, initMs, waitMs }: TimingRecord): ObservedTimes {
  const otherMs = call.completedAtMs! - call.placedAtMs - initMs - runMs;
  if (otherMs < -CLOCK_TOLERANCE_MS) return {};
  if (initMs === 0 || call.isDisturbed) return { runMs };
  const recordedMs = waitMs - call.waitedMs;
  // No real wait is 0: the invoker's clock is behind the controller's.
  const isWaitWrong = waitMs === 0 || recordedMs > otherMs + CLOCK_TOLERANCE_MS;
  const queuedMs = call.startedAtMs - call.placedAtMs;
  return { runMs, startMs: initMs + Math.max(0, (isWaitWrong ? otherMs : recordedMs) - queuedMs) };
}
