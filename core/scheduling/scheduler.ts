import type { Command, Decision } from './commands';
import { Decider, type DeciderOptions } from './decider';
import { isFromController, type ClusterEvent, type EventOf } from '../protocol/events';
import { HeldCalls, type HeldCall, type Line } from './held-calls';
import type { Policy } from '../policies/policy';
import type { ClusterView } from '../view/cluster-view';

/** After one event, held functions are offered a place until this many have chosen to wait. */
const MAX_REFUSALS = 3;
/** So that a mass release delays no new call's answer. A wake-up then goes on with what is due. */
const MAX_RELEASES = 32;
const NO_COMMANDS: readonly Command[] = [];

/**
 * Maps timestamped events to commands. It does no I/O and reads no clock. The caller awaits each
 * result before it passes on the next event of the controllers, or the next timer or wake-up.
 */
export class Scheduler {
  readonly held = new HeldCalls();
  private policy!: Policy;
  private decider!: Decider;
  private wakeAtMs = Infinity;

  constructor(
    readonly view: ClusterView,
    policy: Policy,
    options?: DeciderOptions,
  ) {
    this.usePolicy(policy, options);
  }

  /** Held calls stay, for the new policy to release. */
  usePolicy(policy: Policy, options?: DeciderOptions): void {
    this.policy = policy;
    for (const state of this.view.workflows.states.values()) state.setPlan(undefined);
    this.held.isByDeadline = policy.releasesByDeadline ?? false;
    this.decider = new Decider(this.view, policy, options);
  }

  /** Takes in an event, but answers no arrival: for those that nobody waits for any more. */
  observe(event: ClusterEvent, nowMs: number): readonly Command[] {
    this.view.apply(event, nowMs);
    return this.repairsAfter(event, nowMs);
  }

  /** The result is a promise only when a network has to be asked, or calls are held. */
  handle(event: ClusterEvent, nowMs: number): readonly Command[] | Promise<readonly Command[]> {
    const isNew = this.view.apply(event, nowMs);
    const repairs = this.repairsAfter(event, nowMs);
    const commands = isNew ? this.planAndRespond(event, nowMs) : NO_COMMANDS;
    if (repairs.length === 0) return commands;
    return commands instanceof Promise
      ? commands.then((resolved) => [...resolved, ...repairs])
      : [...commands, ...repairs];
  }

  /** At most one revision an event, and none before an arrival's answer. */
  private planAndRespond(
    event: ClusterEvent,
    nowMs: number,
  ): readonly Command[] | Promise<readonly Command[]> {
    const { planner } = this.policy;
    const ended = planner?.afterRun && event.type !== 'arrived' && this.view.workflows.takeEnded();
    if (!ended) return this.respond(event, nowMs);
    return planner.afterRun!(ended, this.view, nowMs).then(() => this.respond(event, nowMs));
  }

  private respond(
    event: ClusterEvent,
    nowMs: number,
  ): readonly Command[] | Promise<readonly Command[]> {
    if (event.type === 'arrived') return this.onArrived(event, nowMs);
    if (event.type === 'wake') this.wakeAtMs = Infinity;
    if (event.type === 'timer') {
      this.policy.planner?.revise?.(this.view, this.held.countsByAction(), nowMs);
    }
    if (this.held.size === 0) return NO_COMMANDS;
    switch (event.type) {
      case 'placed':
        // The plugin may have placed a held call by itself.
        this.held.remove(event.callId);
        return NO_COMMANDS;
      case 'completed':
        return this.review(this.linesAfterCompletionOn(event.invoker), MAX_REFUSALS, nowMs);
      case 'timer': {
        // Under a plan, one function's wait says little of another's.
        const maxRefusals = this.policy.planner ? MAX_RELEASES : MAX_REFUSALS;
        return this.review(this.held.lines(), maxRefusals, nowMs);
      }
      case 'wake':
        return this.review(this.held.lines(), 0, nowMs);
      default:
        return NO_COMMANDS;
    }
  }

  private onArrived(arrival: EventOf<'arrived'>, nowMs: number): Command[] | Promise<Command[]> {
    const call =
      this.policy.holds &&
      !arrival.shadow &&
      this.held.add(arrival, this.view.demands.of(arrival.action.name), nowMs);
    if (call) return this.joinLine(call, nowMs);
    const decision = this.decider.decide(arrival, nowMs);
    return decision instanceof Promise ? decision.then((resolved) => [resolved]) : [decision];
  }

  /** A longer line may be worth a new container, which its oldest call then gets. */
  private async joinLine({ arrival, line }: HeldCall, nowMs: number): Promise<Command[]> {
    const commands: Command[] = [];
    const last = await this.release(line, commands, nowMs);
    if (this.held.has(arrival.callId)) {
      commands.push({ type: 'hold', arrival, ranked: last.type === 'decline' ? [] : last.ranked });
    }
    return this.withWakeUp(commands, nowMs);
  }

  /** Offers the lines a place, in order. A line with a call that is due is always asked. */
  private async review(lines: Line[], maxRefusals: number, nowMs: number): Promise<Command[]> {
    const commands: Command[] = [];
    const refusers = new Set<object>();
    for (const line of lines) {
      if (commands.length >= MAX_RELEASES) break;
      // By deadline a function has several lines, and its most urgent speaks for all.
      const speaker = this.held.isByDeadline ? line.demand : line;
      const hasTurn = refusers.size < maxRefusals && !refusers.has(speaker);
      if (!hasTurn && line.calls[0]!.releaseByMs > nowMs) continue;
      if ((await this.release(line, commands, nowMs)).type === 'hold') refusers.add(speaker);
    }
    return this.withWakeUp(commands, nowMs);
  }

  /** Adds a command for each of the line's calls until one chooses to wait. Returns the last decision. */
  private async release(line: Line, commands: Command[], nowMs: number): Promise<Decision> {
    for (;;) {
      const call = line.calls[0]!;
      const holding = this.held.holdingOf(call, nowMs);
      const decision = await this.decider.decide(call.arrival, nowMs, holding);
      if (decision.type === 'hold') return decision;
      this.held.remove(call.arrival.callId);
      commands.push(decision);
      if (line.calls.length === 0 || commands.length >= MAX_RELEASES) return decision;
    }
  }

  /**
   * Those with a warm container there come first, before another's cold start can evict it. By
   * deadline, the most urgent come before them, as many as still leave them a turn.
   */
  private linesAfterCompletionOn(invokerId: number): Line[] {
    const invoker = this.view.invokers.get(invokerId);
    const lines = this.held.lines().filter(({ calls: [call] }) => {
      const { controller, action } = call!.arrival;
      return (
        !action.wishes?.requires ||
        this.view.invokers.groupFor(controller, action).usableById.has(invokerId)
      );
    });
    const urgent = lines.splice(0, this.held.isByDeadline ? MAX_REFUSALS - 1 : 0);
    const warm: Line[] = [];
    const cold: Line[] = [];
    for (const line of lines) {
      (invoker.warmSlots(line.calls[0]!.arrival.action) > 0 ? warm : cold).push(line);
    }
    return urgent.concat(warm, cold);
  }

  private withWakeUp(commands: Command[], nowMs: number): Command[] {
    const atMs = Math.max(nowMs, this.held.nextReleaseMs());
    if (atMs < this.wakeAtMs) commands.push({ type: 'wake', atMs: (this.wakeAtMs = atMs) });
    return commands;
  }

  private repairsAfter(event: ClusterEvent, nowMs: number): readonly Command[] {
    return isFromController(event) &&
      this.view.positions.claimSnapshotRequest(event.controller, nowMs)
      ? [{ type: 'request-snapshot', controller: event.controller }]
      : NO_COMMANDS;
  }
}
