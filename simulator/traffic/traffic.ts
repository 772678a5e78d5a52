import type { CallResult } from '../../core/episodes/call-result';
import type { EventQueue } from '../engine/event-queue';
import type { CallSource, SimulatedCall } from './simulated-call';

export type Publish = (call: SimulatedCall) => void | Promise<void>;

/** The callers of one episode. It is over when there is a result for each of its arrivals. */
export interface Traffic {
  readonly results: CallResult[];
  start(publish: Publish): void;
  onAcknowledged(call: SimulatedCall, result: CallResult): void;
}

/** Calls that do not wait for each other. */
export class IndependentCalls implements Traffic {
  readonly results: CallResult[] = [];

  constructor(
    private readonly calls: CallSource,
    private readonly queue: EventQueue,
  ) {}

  /** One at a time, which keeps the queue as short as the work in flight. */
  start(publish: Publish): void {
    const call = this.calls.next();
    if (!call) return;
    this.queue.at(call.arrivedMs, () => {
      this.start(publish);
      return publish(call);
    });
  }

  onAcknowledged(_: SimulatedCall, result: CallResult): void {
    this.results.push(result);
  }
}
