import type { ClusterView } from '../view/cluster-view';
import type { Answer, Command } from './commands';
import type { Decider } from './decider';
import type { HeldCall, HeldCalls, HeldQueue } from './held-calls';

/** After one event, queues are offered a place until this many have chosen to go on waiting. */
const MAX_REFUSALS = 3;
/** So that a mass release delays no new call's answer. A wake-up then goes on with what is due. */
const MAX_RELEASES = 32;
/** A queue that others' refusals have kept from its turn for this long goes first. */
const PASSED_OVER_MS = 1000;

/** Asks the policy again about held calls, whenever an event may have changed its mind. */
export class HeldCallReleaser {
  private wakeAtMs = Infinity;

  constructor(
    private readonly view: ClusterView,
    private readonly held: HeldCalls,
    private readonly decide: Decider['decide'],
  ) {}

  /** A longer queue may be worth a new container, which its oldest call then gets. */
  async afterJoining({ arrival, queue }: HeldCall, nowMs: number): Promise<Command[]> {
    const commands: Command[] = [];
    const last = await this.release(queue, commands, nowMs);
    if (this.held.has(arrival.callId)) {
      commands.push({ type: 'hold', arrival, ranked: last.type === 'decline' ? [] : last.ranked });
    }
    return this.withWakeUp(commands, nowMs);
  }

  /** A call on the invoker has completed, or a container there has been prepared. */
  afterFreeing(invokerId: number, nowMs: number): Promise<Command[]> {
    return this.offer(this.queuesFor(invokerId), MAX_REFUSALS, nowMs);
  }

  /**
   * Under a plan, functions wait for different invokers, so one's refusal says little of the rest.
   */
  async afterTimer(hasPlan: boolean, nowMs: number): Promise<Command[]> {
    if (hasPlan) return this.offer(this.held.queues(), MAX_RELEASES, nowMs);
    const commands = await this.offer(this.passedOver(nowMs), MAX_RELEASES, nowMs);
    return this.offer(this.held.queues(), MAX_REFUSALS, nowMs, commands);
  }

  /** Releases only the calls that may wait no longer. */
  afterWakeUp(nowMs: number): Promise<Command[]> | undefined {
    this.wakeAtMs = Infinity;
    return this.held.size > 0 ? this.offer(this.held.queues(), 0, nowMs) : undefined;
  }

  /** Offers the queues a place, in order. A queue with a call that is due is always asked. */
  private async offer(
    queues: HeldQueue[],
    maxRefusals: number,
    nowMs: number,
    commands: Command[] = [],
  ): Promise<Command[]> {
    const refusers = new Set<object>();
    for (const queue of queues) {
      if (commands.length >= MAX_RELEASES) break;
      // In a strict order, a refusal by a function's first queue stands for its other queues too.
      const refuser = this.held.order.isStrict ? queue.demand : queue;
      const hasTurn = refusers.size < maxRefusals && !refusers.has(refuser);
      if (!hasTurn && queue.calls[0]!.releaseByMs > nowMs) continue;
      if ((await this.release(queue, commands, nowMs)).type === 'hold') refusers.add(refuser);
    }
    return this.withWakeUp(commands, nowMs);
  }

  /**
   * Adds a command for each of the queue's calls until one chooses to wait. Returns the last
   * answer.
   */
  private async release(queue: HeldQueue, commands: Command[], nowMs: number): Promise<Answer> {
    queue.askedAtMs = nowMs;
    for (;;) {
      const call = queue.calls[0]!;
      const answer = await this.decide(call.arrival, nowMs, this.held.holdingOf(call, nowMs));
      if (answer.type === 'hold') return answer;
      this.held.remove(call.arrival.callId);
      commands.push(answer);
      if (queue.calls.length === 0 || commands.length >= MAX_RELEASES) return answer;
    }
  }

  /**
   * The queues that may use an invoker on which a container has just come free. Those with a warm container
   * there come first, before another's cold start can evict it. In a strict order the first few come
   * before even those, but never so many that their refusals would leave the warm ones no turn.
   */
  private queuesFor(invokerId: number): HeldQueue[] {
    const { invokers } = this.view;
    const invoker = invokers.get(invokerId);
    const queues = this.held.queues().filter(({ calls: [call] }) => {
      const { controller, action } = call!.arrival;
      return (
        !action.wishes?.requires || invokers.groupFor(controller, action).usableById.has(invokerId)
      );
    });
    const first = queues.splice(0, this.held.order.isStrict ? MAX_REFUSALS - 1 : 0);
    const warm: HeldQueue[] = [];
    const cold: HeldQueue[] = [];
    for (const queue of queues) {
      (invoker.warmSlots(queue.calls[0]!.action) > 0 ? warm : cold).push(queue);
    }
    return first.concat(warm, cold);
  }

  /** Those that have gone unasked for the longest come first, so that all get a turn. */
  private passedOver(nowMs: number): HeldQueue[] {
    const queues = this.held
      .queues()
      .filter(({ askedAtMs }) => nowMs - askedAtMs >= PASSED_OVER_MS);
    return queues.sort((a, b) => a.askedAtMs - b.askedAtMs);
  }

  private withWakeUp(commands: Command[], nowMs: number): Command[] {
    const atMs = Math.max(nowMs, this.held.nextReleaseMs());
    if (atMs < this.wakeAtMs) commands.push({ type: 'wake', atMs: (this.wakeAtMs = atMs) });
    return commands;
  }
}
