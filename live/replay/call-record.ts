import type { CallResult } from '../../core/episodes/call-result';
import type { Collection } from './collect-activations';
import type { SentCall } from './send-calls';

const ERRORS_BY_STATUS_CODE: Record<number, string> = {
  1: 'application-error',
  2: 'developer-error',
  3: 'system-error',
};

interface CallFacts {
  /** Null when the controller gave none. */
  readonly activationId: string | null;
  readonly functionName: string;
  readonly arrivedMs: number;
  readonly lateMs: number;
}

export interface CompletedCall
  extends CallFacts, Pick<CallResult, 'functionName' | 'arrivedMs' | 'fctMs' | 'cold'> {
  readonly outcome: 'completed';
  readonly waitMs: number;
  /** Includes `initMs`. */
  readonly durationMs: number;
  readonly initMs: number;
}

export interface IncompleteCall extends CallFacts {
  /**
   * A refused call never ran, a failed one ran and went wrong, and the fate of a lost one is
   * unknown.
   */
  readonly outcome: 'refused' | 'failed' | 'lost';
  readonly reason: string;
}

/** One line of `--calls-out`. */
export type CallRecord = CompletedCall | IncompleteCall;

export function recordOf({ answer, ...sent }: SentCall, collection: Collection): CallRecord {
  const facts: CallFacts = {
    activationId: answer.kind === 'accepted' ? answer.activationId : null,
    ...sent,
  };
  const incomplete = (outcome: IncompleteCall['outcome'], reason: string): IncompleteCall => ({
    ...facts,
    outcome,
    reason,
  });
  if (answer.kind === 'not-sent') return incomplete('refused', 'not-sent');
  if (answer.kind === 'refused') return incomplete('refused', String(answer.status));
  if (answer.kind === 'no-answer') return incomplete('lost', 'no-answer');

  const activation = collection.byId.get(answer.activationId);
  if (!activation) return incomplete('lost', collection.finalError ? 'unreadable' : 'no-record');
  const { statusCode, waitMs, durationMs, initMs } = activation;
  if (statusCode !== 0) {
    return incomplete('failed', ERRORS_BY_STATUS_CODE[statusCode] ?? `status-${statusCode}`);
  }
  if (waitMs === undefined || durationMs === undefined) return incomplete('failed', 'no-timing');
  return {
    ...facts,
    outcome: 'completed',
    fctMs: waitMs + durationMs,
    cold: initMs !== undefined,
    waitMs,
    durationMs,
    initMs: initMs ?? 0,
  };
}
