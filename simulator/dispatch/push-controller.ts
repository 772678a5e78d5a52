import type { Command } from '../../core/scheduling/commands';
import { WAKE, type ClusterEvent, type EventOf } from '../../core/protocol/events';
import { InputError } from '../../lib/input-error';
import { poolSizes } from '../../core/openwhisk/invoker-pools';
import { PROTOCOL_VERSION } from '../../core/protocol/controller-messages';
import type { Scheduler } from '../../core/scheduling/scheduler';
import type { Platform } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedCall } from '../traffic/simulated-call';
import type { SimulatedInvoker } from '../cluster/simulated-invoker';

const v = PROTOCOL_VERSION;
const controller = '0';
const epoch = 0;
const ANSWER_WITHIN_MS = 50;

/** The controller with the plugin. It tells the scheduler exactly what the plugin would. */
export class SimulatedController {
  private seq = 0;
  private wakeAtMs = NaN;
  private newest: SimulatedCall | undefined = undefined;
  private readonly held = new Map<string, SimulatedCall>();

  constructor(
    private readonly scheduler: Pick<Scheduler, 'handle' | 'observe'>,
    private readonly invokers: readonly SimulatedInvoker[],
    private readonly platform: Platform,
    private readonly queue: EventQueue,
    private readonly onEvent?: (event: ClusterEvent, atMs: number) => void,
  ) {}

  /** The result is a promise only while the scheduler is deciding. */
  deliver(event: ClusterEvent): void | Promise<void> {
    this.onEvent?.(event, this.queue.nowMs);
    const commands = this.scheduler.handle(event, this.queue.nowMs);
    if (commands instanceof Promise) return commands.then((resolved) => this.obey(resolved));
    if (commands.length > 0) this.obey(commands);
  }

  /** For an event that leads to no decision. */
  inform(event: EventOf<'invokers' | 'placed' | 'sample' | 'timing'>): void {
    this.onEvent?.(event, this.queue.nowMs);
    this.scheduler.observe(event, this.queue.nowMs);
  }

  announceInvokers(): void {
    const { length } = this.invokers;
    const sizes = poolSizes(length, this.platform.managedFraction);
    const invokers = this.invokers.map(({ id, status, hardware: { memoryMb, tags } }) => {
      const pools = { managed: id < sizes.managed, blackbox: id >= length - sizes.blackbox };
      return { id, status, memoryMb, ...pools, ...(tags && { tags }) };
    });
    this.inform({ v, type: 'invokers', controller, epoch, seq: ++this.seq, invokers });
  }

  publish(call: SimulatedCall): void | Promise<void> {
    this.newest = call;
    const { maxHoldMs, maxHeld } = this.platform;
    return this.deliver({
      v,
      type: 'arrived',
      controller,
      epoch,
      seq: ++this.seq,
      callId: call.callId,
      action: call.action,
      lineage: call.lineage,
      answerWithinMs: ANSWER_WITHIN_MS,
      holdWithinMs: this.held.size < maxHeld ? maxHoldMs : 0,
    });
  }

  acknowledge(callId: string, invoker: number): void | Promise<void> {
    const seq = ++this.seq;
    const outcome = 'ok';
    return this.deliver({ v, type: 'completed', controller, epoch, seq, callId, invoker, outcome });
  }

  private obey(commands: readonly Command[]): void {
    for (const command of commands) {
      // The plugin would fall back here, but a figure made that way would not be the policy's.
      if (command.type === 'decline') throw new InputError(`the policy failed: ${command.detail}`);
      if (command.type === 'wake') this.wakeAt(command.atMs);
      if (command.type === 'hold') this.held.set(command.arrival.callId, this.newest!);
      if (command.type === 'place') {
        const call = this.take(command.arrival.callId);
        this.dispatch(call, this.firstThatFits(command.ranked, call));
      }
    }
  }

  /** The plugin checks this again too, since a call cannot start on an invoker that is too small. */
  private firstThatFits(ranked: readonly number[], { spec }: SimulatedCall): SimulatedInvoker {
    for (const id of ranked) {
      const invoker = this.invokers[id]!;
      if (spec.memoryMb <= invoker.hardware.memoryMb) return invoker;
    }
    throw new InputError(`the policy failed: it chose an invoker too small for ${spec.name}`);
  }

  private take(callId: string): SimulatedCall {
    const held = this.held.size > 0 ? this.held.get(callId) : undefined;
    if (held) this.held.delete(callId);
    return held ?? this.newest!;
  }

  private wakeAt(atMs: number): void {
    this.wakeAtMs = atMs;
    this.queue.at(atMs, () => (this.wakeAtMs === atMs ? this.deliver(WAKE) : undefined));
  }

  private dispatch(call: SimulatedCall, invoker: SimulatedInvoker): void {
    call.heldMs = this.queue.nowMs - call.arrivedMs;
    this.inform({
      v,
      type: 'placed',
      controller,
      epoch,
      seq: ++this.seq,
      callId: call.callId,
      action: call.action,
      invoker: invoker.id,
      lineage: call.lineage,
      fallback: null,
      waitedMs: call.heldMs,
    });
    const transferMs = call.transferMsTo?.(invoker.id) ?? 0;
    const onTheWayMs = this.platform.dispatchMs + transferMs + (call.delayMs ?? 0);
    this.queue.after(onTheWayMs, () => invoker.receive(call));
  }
}
