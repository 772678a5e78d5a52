import type { CallResult } from '../../core/episodes/call-result';
import type { Awaitable } from '../../lib/awaitable';
import type { SimulatedCall } from './simulated-call';

export type Submit = (call: SimulatedCall) => Awaitable<void>;

/** Takes each result as it comes, so that a long run need not keep them. */
export type ResultSink = (result: CallResult) => void;

/** The callers of one simulation. */
export interface Traffic {
  /** Whether every arrival has come, and has its result. */
  readonly isOver: boolean;
  start(submit: Submit, sink: ResultSink): void;
  onAcknowledged(call: SimulatedCall, result: CallResult): void;
}
