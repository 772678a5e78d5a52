import type { CallResult } from '../../core/episodes/call-result';
import type { EventQueue } from '../engine/event-queue';
import type { CallSource } from './call-source';
import type { SimulatedCall } from './simulated-call';
import type { ResultSink, Submit, Traffic } from './traffic';

/** Calls that do not wait for each other. */
export class IndependentCalls implements Traffic {
  /** Those in flight, and the next to arrive. */
  private openCalls = 0;
  private sink!: ResultSink;

  constructor(
    private readonly calls: CallSource,
    private readonly queue: EventQueue,
  ) {}

  get isOver(): boolean {
    return this.openCalls === 0;
  }

  start(submit: Submit, sink: ResultSink): void {
    this.sink = sink;
    this.scheduleNext(submit);
  }

  onAcknowledged(_: SimulatedCall, result: CallResult): void {
    this.openCalls--;
    this.sink(result);
  }

  /** One at a time, which keeps the event queue as short as the work in flight. */
  private scheduleNext(submit: Submit): void {
    const call = this.calls.next();
    if (!call) return;
    this.openCalls++;
    this.queue.at(call.arrivedMs, () => {
      this.scheduleNext(submit);
      return submit(call);
    });
  }
}
