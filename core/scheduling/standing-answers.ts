import { RecentMap } from '../../lib/recent-map';
import { containerKeyOf } from '../openwhisk/container-pool';
import type { PlacementRequest } from '../policies/policy';
import { bearOnPlacement } from '../protocol/wishes';
import type { InvokerState } from '../view/invoker-state';

export const DEFAULT_STANDING_MS = 1000;
/** The plugin follows no answer for longer. */
export const MAX_STANDING_MS = 10_000;
/** A longer call has more to lose on an invoker that has become busy than asking costs it. */
const LONGEST_RUN_MS = 100;
const SHARED_FOR_MS = 60_000;
const MAX_ACTIONS = 10_000;

/**
 * Decides which answers also hold for their action's next calls, so that the plugin sends those to
 * the same warm container without asking.
 */
export class StandingAnswers {
  private readonly askers = new RecentMap<{ controller: string; sharedUntilMs: number }>(
    MAX_ACTIONS,
  );

  /** Ask before the call is counted against its invoker. */
  mayStand(request: PlacementRequest, controller: string, chosen: InvokerState): boolean {
    const { action, demand, holding } = request;
    const isShort = demand.runMs.count > 0 && demand.runMs.value <= LONGEST_RUN_MS;
    if (!isShort || this.isShared(request, controller)) return false;
    // A held call may be waiting for this container, or for its memory.
    if ((holding?.allCalls ?? 1) > 1 || bearOnPlacement(action.wishes)) return false;
    return chosen.warmSlots(action) > 0 && !chosen.wouldQueue(action);
  }

  /** Two controllers would each take the container to be free, and one call would start cold. */
  private isShared({ action, nowMs }: PlacementRequest, controller: string): boolean {
    const key = containerKeyOf(action);
    const last = this.askers.get(key);
    if (last?.controller === controller) return nowMs < last.sharedUntilMs;
    this.askers.set(key, { controller, sharedUntilMs: last ? nowMs + SHARED_FOR_MS : -Infinity });
    return last !== undefined;
  }
}
