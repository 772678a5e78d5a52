import type { ClusterEvent } from '../core/events';
import { InputError } from '../core/input-error';
import { PROTOCOL_VERSION } from '../core/protocol/controller-messages';
import type { Command, Scheduler } from '../core/scheduler';
import type { Platform } from '../workloads/scenario';
import type { EventQueue } from './event-queue';
import type { SimulatedCall } from './simulated-call';
import type { SimulatedInvoker } from './simulated-invoker';

const v = PROTOCOL_VERSION;
const controller = '0';
const epoch = 0;
const ANSWER_WITHIN_MS = 50;

/** The controller with the plugin. It tells the scheduler exactly what the plugin would. */
export class SimulatedController {
  private seq = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly invokers: readonly SimulatedInvoker[],
    private readonly platform: Platform,
    private readonly queue: EventQueue,
    private readonly onEvent?: (event: ClusterEvent, atMs: number) => void,
  ) {}

  /** Passes on any event that needs no answer. */
  deliver(event: ClusterEvent): void {
    this.onEvent?.(event, this.queue.nowMs);
    this.scheduler.observe(event, this.queue.nowMs);
  }

  announceInvokers(): void {
    const invokers = this.invokers.map(({ id, status, hardware: { memoryMb } }) => {
      return { id, status, memoryMb, managed: true, blackbox: false };
    });
    this.deliver({ v, type: 'invokers', controller, epoch, seq: ++this.seq, invokers });
  }

  publish(call: SimulatedCall): void | Promise<void> {
    const arrival: ClusterEvent = {
      v,
      type: 'arrived',
      controller,
      epoch,
      seq: ++this.seq,
      callId: call.callId,
      action: call.action,
      answerWithinMs: ANSWER_WITHIN_MS,
    };
    this.onEvent?.(arrival, this.queue.nowMs);
    const commands = this.scheduler.handle(arrival, this.queue.nowMs);
    if ('then' in commands) return commands.then((resolved) => this.obey(call, resolved));
    this.obey(call, commands);
  }

  acknowledge(callId: string, invoker: number): void {
    const seq = ++this.seq;
    this.deliver({ v, type: 'completed', controller, epoch, seq, callId, invoker, outcome: 'ok' });
  }

  private obey(call: SimulatedCall, commands: readonly Command[]): void {
    for (const command of commands) {
      // The plugin would fall back here, but a figure made that way would not be the policy's.
      if (command.type === 'decline') throw new InputError(`the policy failed: ${command.detail}`);
      if (command.type === 'place') this.dispatch(call, this.invokers[command.ranked[0]!]!);
    }
  }

  private dispatch(call: SimulatedCall, invoker: SimulatedInvoker): void {
    this.deliver({
      v,
      type: 'placed',
      controller,
      epoch,
      seq: ++this.seq,
      callId: call.callId,
      action: call.action,
      invoker: invoker.id,
      fallback: null,
      waitedMs: 0,
    });
    this.queue.after(this.platform.dispatchMs, () => invoker.receive(call));
  }
}
