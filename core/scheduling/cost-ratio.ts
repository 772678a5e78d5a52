import { actionHash } from '../openwhisk/stock-hash';
import { costMsOn } from '../policies/placement-estimate';
import type { PlacementRequest } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-view';
import type { Extension } from './extension';

/** Added to both sides, so that a few milliseconds on a short call count for nothing. */
const SLACK_MS = 100;

/**
 * What the policy's choice costs, any hold included, over what OpenWhisk's own choice among `group`
 * would, by the view's estimates.
 */
export function costRatioOf(
  request: PlacementRequest,
  group: InvokerGroup,
  chosen: InvokerState,
  extensions: readonly Extension[],
): number {
  const { action, demand, holding } = request;
  const heldMs = holding?.heldMs ?? 0;
  // The container that a held call waited for was not free when the call came.
  const leastStockMs = heldMs > 0 ? demand.startMs.value + demand.runMs.value : 0;
  const stockMs = Math.max(leastStockMs, costMsOn(stockChoice(action, group), request));
  const chosenMs = costMsOn(chosen, request);
  const isGoodEnough = extensions.some((one) => one.isGoodEnough?.(request, chosenMs));
  const worstRatio = isGoodEnough ? 1 : Infinity;
  return Math.min(worstRatio, (heldMs + chosenMs + SLACK_MS) / (stockMs + SLACK_MS));
}

/** The stock balancer's choice if its first probes find room; else an invoker that is as full. */
function stockChoice(
  action: Action,
  { probeOrder, usable, usableById }: InvokerGroup,
): InvokerState {
  return (
    probeOrder.first(action, (on) => usableById.has(on.id) && on.hasRoomFor(action)) ??
    usable[actionHash(action.caller, action.name) % usable.length]!
  );
}
