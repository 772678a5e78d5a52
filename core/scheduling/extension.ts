import type { PlacementRequest, Policy } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { EventOf } from '../protocol/events';
import type { InvokerGroup } from '../view/invoker-registry';
import type { ViewObserver } from '../view/view-observer';

/** A feature that plugs into the scheduler under every policy, such as deadlines or workflows. */
export interface Extension extends ViewObserver {
  /** Also for the first policy. */
  onPolicy?(policy: Policy): void;
  /**
   * A filter, after the policy's plan and the action's preferences. It leaves at least one invoker.
   */
  narrow?(group: InvokerGroup, arrival: EventOf<'arrived'>, nowMs: number): InvokerGroup;
  /** Whether a placement that costs this much serves the call as well as any other would. */
  isGoodEnough?(request: PlacementRequest, costMs: number): boolean;
  /** Asked before a call that could be held is placed. True holds it after all. */
  holdsInstead?(request: PlacementRequest, invokerId: number): boolean;
  /** Whether each call of the action must be decided by itself, so that no answer may stand. */
  decidesEachCall?(action: Action): boolean;
  /** For work that must not delay an arrival's answer. It returns a promise only if it has any. */
  betweenDecisions?(nowMs: number): Promise<void> | undefined;
}
