import { removeFrom } from '../../lib/arrays';
import type { EventOf } from '../protocol/events';
import type { Holding } from '../policies/policy';
import { deadlineMsOf } from '../protocol/wishes';
import type { FunctionDemand } from '../view/function-demands';

/** Of all controllers. Each plugin has a lower limit of its own. */
const MAX_HELD_CALLS = 10_000;
/** A call is released this long before the plugin would place it itself. */
const RELEASE_MARGIN_MS = 100;

export interface HeldCall {
  readonly arrival: EventOf<'arrived'>;
  readonly arrivedMs: number;
  readonly releaseByMs: number;
  /** Of its deadline; without one, when it must be released. */
  readonly dueAtMs: number;
  readonly line: Line;
}

/** The held calls of one controller that could share a container, oldest first. Never empty. */
export interface Line {
  readonly key: string;
  readonly demand: FunctionDemand;
  readonly calls: HeldCall[];
}

/** The calls that wait in the plugins for the policy to release them. */
export class HeldCalls {
  /** A line then also has one deadline, so that its oldest call is its most urgent. */
  isByDeadline = false;
  private readonly linesByKey = new Map<string, Line>();
  private readonly byCallId = new Map<string, HeldCall>();

  get size(): number {
    return this.byCallId.size;
  }

  /** Returns undefined for a call that cannot be held. */
  add(arrival: EventOf<'arrived'>, demand: FunctionDemand, nowMs: number): HeldCall | undefined {
    const { callId, controller, action, holdWithinMs } = arrival;
    if (holdWithinMs <= RELEASE_MARGIN_MS) return undefined;
    if (this.size >= MAX_HELD_CALLS || this.byCallId.has(callId)) return undefined;
    const { name, revision, caller, wishes } = action;
    const urgency = this.isByDeadline ? `${wishes?.deadlineMs} ${wishes?.deadlineFactor}` : '';
    const key = `${controller}\n${name}\n${revision}\n${caller}\n${urgency}`;
    const line = this.linesByKey.get(key) ?? { key, demand, calls: [] };
    const releaseByMs = nowMs + holdWithinMs - RELEASE_MARGIN_MS;
    const deadlineMs = deadlineMsOf(wishes, demand.worstRunMs);
    const dueAtMs = deadlineMs < Infinity ? nowMs + deadlineMs : releaseByMs;
    const call = { arrival, arrivedMs: nowMs, releaseByMs, dueAtMs, line };
    line.calls.push(call);
    this.linesByKey.set(key, line);
    this.byCallId.set(callId, call);
    return call;
  }

  has(callId: string): boolean {
    return this.byCallId.has(callId);
  }

  remove(callId: string): void {
    const call = this.byCallId.get(callId);
    if (!call) return;
    const { calls, key } = call.line;
    this.byCallId.delete(callId);
    removeFrom(calls, call);
    if (calls.length === 0) this.linesByKey.delete(key);
  }

  clear(): void {
    this.linesByKey.clear();
    this.byCallId.clear();
  }

  /** Earliest deadline first, or else shortest run first. */
  lines(): Line[] {
    return [...this.linesByKey.values()].sort(
      this.isByDeadline
        ? (a, b) => a.calls[0]!.dueAtMs - b.calls[0]!.dueAtMs
        : (a, b) => a.demand.runMs.value - b.demand.runMs.value,
    );
  }

  countsByAction(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { calls } of this.linesByKey.values()) {
      const { name } = calls[0]!.arrival.action;
      counts.set(name, (counts.get(name) ?? 0) + calls.length);
    }
    return counts;
  }

  controllers(): Set<string> {
    return new Set([...this.linesByKey.values()].map(({ calls }) => calls[0]!.arrival.controller));
  }

  /** Infinite if no call is held. */
  nextReleaseMs(): number {
    let earliestMs = Infinity;
    for (const { calls } of this.linesByKey.values()) {
      earliestMs = Math.min(earliestMs, calls[0]!.releaseByMs);
    }
    return earliestMs;
  }

  holdingOf({ arrivedMs, releaseByMs, line }: HeldCall, nowMs: number): Holding {
    const runMs = line.demand.runMs.value;
    let shorterCalls = 0;
    for (const { demand, calls } of this.linesByKey.values()) {
      if (demand.runMs.value < runMs) shorterCalls += calls.length;
    }
    return {
      heldMs: Math.max(0, nowMs - arrivedMs),
      leftMs: Math.max(0, releaseByMs - nowMs),
      ownCalls: line.calls.length,
      shorterCalls,
      allCalls: this.size,
    };
  }
}
