import type { TimingRecord } from '../../core/protocol/timing-record';
import type { Awaitable } from '../../lib/awaitable';
import type { SimulatedCall } from '../traffic/simulated-call';

/**
 * Whatever gets calls onto a simulated cluster's invokers. Simulated time waits for its promises.
 */
export interface Dispatcher {
  /**
   * `phases` has a number from 0 to 1 for each invoker, which keeps their periodic work out of
   * step.
   */
  start(phases: readonly number[]): void;
  /** A caller's call has reached the platform. */
  submit(call: SimulatedCall): Awaitable<void>;
  /** The news of a call's end has come back from its invoker. */
  acknowledge(timing: TimingRecord): Awaitable<void>;
  /** The controller has waited in vain for a call that was lost with this invoker. */
  giveUp(callId: string, invoker: number): Awaitable<void>;
  /** An invoker has joined, failed or recovered. */
  onStatusChange(): void;
}
