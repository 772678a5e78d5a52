import { removeFrom } from '../../lib/arrays';
import type { Holding, QueueHead } from '../policies/policy';
import type { EventOf } from '../protocol/events';
import type { FunctionDemand } from '../view/function-demands';
import { HoldQuota } from './hold-quota';
import { SHORTEST_RUN_FIRST } from './shortest-run-first';

/** The cap for all controllers together. Each plugin has a lower limit of its own. */
const MAX_HELD_CALLS = 10_000;
/** A call is released this long before the plugin would place it itself. */
const RELEASE_MARGIN_MS = 100;

export interface HeldCall extends QueueHead {
  readonly arrival: EventOf<'arrived'>;
  readonly queue: HeldQueue;
  /** Never later than that of a call behind it in its queue. */
  releaseByMs: number;
}

/** The held calls of one controller that could share a container, oldest first. Never empty. */
export interface HeldQueue {
  readonly key: string;
  readonly demand: FunctionDemand;
  readonly calls: HeldCall[];
  /** When the policy was last asked about it. */
  askedAtMs: number;
}

/** The calls that wait in the plugins for the policy to release them. */
export class HeldCalls {
  order = SHORTEST_RUN_FIRST;
  private readonly queuesByKey = new Map<string, HeldQueue>();
  private readonly byCallId = new Map<string, HeldCall>();
  private quota = new HoldQuota(MAX_HELD_CALLS);

  get size(): number {
    return this.byCallId.size;
  }

  /** Returns undefined for a call that cannot be held. */
  add(arrival: EventOf<'arrived'>, demand: FunctionDemand, nowMs: number): HeldCall | undefined {
    const { callId, controller, action, holdWithinMs } = arrival;
    if (holdWithinMs <= RELEASE_MARGIN_MS) return undefined;
    const { name, revision, caller } = action;
    if (!this.quota.hasRoomFor(caller) || this.byCallId.has(callId)) return undefined;
    const key = `${controller}\n${name}\n${revision}\n${caller}\n${this.order.classOf(action)}`;
    const queue = this.queuesByKey.get(key) ?? { key, demand, calls: [], askedAtMs: nowMs };
    const limitMs = this.order.holdLimitMsOf?.(action, queue.demand) ?? Infinity;
    const releaseByMs = nowMs + Math.min(limitMs, holdWithinMs - RELEASE_MARGIN_MS);
    const { worstRunMs } = queue.demand;
    const call = {
      arrival,
      action,
      demand: queue.demand,
      worstRunMs,
      arrivedMs: nowMs,
      releaseByMs,
      queue,
    };
    hasten(queue.calls, releaseByMs);
    queue.calls.push(call);
    this.queuesByKey.set(key, queue);
    this.byCallId.set(callId, call);
    this.quota.take(caller);
    return call;
  }

  has(callId: string): boolean {
    return this.byCallId.has(callId);
  }

  remove(callId: string): void {
    const call = this.byCallId.get(callId);
    if (!call) return;
    const { calls, key } = call.queue;
    this.byCallId.delete(callId);
    this.quota.giveBack(call.action.caller);
    removeFrom(calls, call);
    if (calls.length === 0) this.queuesByKey.delete(key);
  }

  clear(): void {
    this.queuesByKey.clear();
    this.byCallId.clear();
    this.quota = new HoldQuota(MAX_HELD_CALLS);
  }

  /** In the order in which they are to be offered a place. */
  queues(): HeldQueue[] {
    const { order } = this;
    return [...this.queuesByKey.values()].sort(
      (a, b) => order.priorityOf(a.calls[0]!) - order.priorityOf(b.calls[0]!),
    );
  }

  countsByAction(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { calls } of this.queuesByKey.values()) {
      const { name } = calls[0]!.arrival.action;
      counts.set(name, (counts.get(name) ?? 0) + calls.length);
    }
    return counts;
  }

  controllers(): Set<string> {
    return new Set([...this.queuesByKey.values()].map(({ calls }) => calls[0]!.arrival.controller));
  }

  /** Infinite if no call is held. */
  nextReleaseMs(): number {
    let earliestMs = Infinity;
    for (const { calls } of this.queuesByKey.values()) {
      earliestMs = Math.min(earliestMs, calls[0]!.releaseByMs);
    }
    return earliestMs;
  }

  holdingOf({ arrivedMs, releaseByMs, queue }: HeldCall, nowMs: number): Holding {
    const runMs = queue.demand.runMs.value;
    let shorterCalls = 0;
    for (const { demand, calls } of this.queuesByKey.values()) {
      if (demand.runMs.value < runMs) shorterCalls += calls.length;
    }
    return {
      heldMs: Math.max(0, nowMs - arrivedMs),
      leftMs: Math.max(0, releaseByMs - nowMs),
      ownCalls: queue.calls.length,
      shorterCalls,
      allCalls: this.size,
    };
  }
}

/**
 * A blocking call may have a shorter limit than the calls ahead of it. A queue is released in order,
 * so those must be gone by then too.
 */
function hasten(calls: readonly HeldCall[], releaseByMs: number): void {
  for (let at = calls.length - 1; at >= 0 && calls[at]!.releaseByMs > releaseByMs; at--) {
    calls[at]!.releaseByMs = releaseByMs;
  }
}
