import type { Activation } from '../../adapters/openwhisk/activation-record';
import { chargedFctMs, type Failure } from '../../core/episodes/call-result';
import type { RealCall } from '../../core/episodes/real-run';
import type { CallRecord } from '../replay/call-record';

export type CallOutcome = Pick<
  RealCall,
  'fctMs' | 'waitMs' | 'initMs' | 'cold' | 'failure' | 'isActionError'
>;

/** What is known of a call beside its record. */
export interface CallContext {
  readonly activation: Activation | undefined;
  /** Whether an invoker has reported its end. */
  readonly hasRun: boolean;
  /** By the wall clock. */
  readonly sentAtMs: number;
  readonly warmRunMs: number;
  readonly timeoutMs: number;
}

/** A throttle, or an error of the controller's own. Any other status means a wrong request. */
const REFUSAL = /^(429|5\d\d)$/;

/** Undefined if the call's fate is no scheduler's doing, but shows that the testbed is broken. */
export function outcomeOf(record: CallRecord, context: CallContext): CallOutcome | undefined {
  if (record.outcome === 'completed') {
    const { fctMs, waitMs, initMs, cold } = record;
    return { fctMs, waitMs, initMs, cold };
  }
  const { activation, hasRun, sentAtMs, warmRunMs, timeoutMs } = context;
  const { waitMs, initMs, durationMs = 0, startMs = sentAtMs } = activation ?? {};
  const times = { waitMs: waitMs ?? 0, initMs: initMs ?? 0, cold: initMs !== undefined };
  const endMs = (waitMs ?? startMs - sentAtMs) + durationMs;
  const failed = (failure: Failure): CallOutcome => ({
    ...times,
    fctMs: chargedFctMs(endMs, Math.min(warmRunMs, timeoutMs)),
    failure,
  });
  if (REFUSAL.test(record.reason)) return failed('refused');
  // A starved invoker can fail to store the record of a call that went well.
  if (record.reason === 'no-record') return hasRun ? undefined : failed('lost');
  // Only an invoker gives a record a waitTime, so FPC's queue wrote one that has none.
  if (record.reason === 'system-error') return failed(waitMs === undefined ? 'dropped' : 'lost');
  if (record.reason !== 'developer-error' || durationMs < timeoutMs) return undefined;
  return warmRunMs >= timeoutMs
    ? { ...times, fctMs: endMs, isActionError: true }
    : failed('timeout');
}
