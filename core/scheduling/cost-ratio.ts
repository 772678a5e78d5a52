import { actionHash } from '../openwhisk/stock-hash';
import { estimateWithBacklog } from '../policies/backlog-estimate';
import { believedPaces } from '../policies/lookahead/believed-paces';
import { costMsOn } from '../policies/placement-estimate';
import type { PlacementRequest } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-state';
import { reservedShareOf } from '../view/reserved-memory';
import type { Extension } from './extension';

/** Added to both sides, so that a few milliseconds on a short call count for nothing. */
const SLACK_MS = 100;
/** With more of its memory or its cores than this taken by calls in flight, a cluster is nearly full. */
const NEARLY_FULL_SHARE = 0.75;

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
  const queues = chosen.wouldQueue(action);
  const wasHeld = holding !== undefined && holding.heldMs > 0;
  // Stock's calls would wait too. The estimates leave out the start-ups that its choices cause later,
  // so they would blame a policy that keeps each action's queue where its containers are.
  const mayWait = (queues || wasHeld) && reservedShareOf(group.usable) >= NEARLY_FULL_SHARE;
  if (mayWait && queues) return 1;
  const stock = stockChoice(action, group);
  // With no core to spare, stock's calls would lose that time in sharing the cores.
  const isHoldExcused = !wasHeld || mayWait || busyShareOf(request) >= NEARLY_FULL_SHARE;
  const heldMs = isHoldExcused ? 0 : holding.heldMs;
  // The container that a held call waited for was not free when the call came.
  const leastStockMs = wasHeld ? demand.startMs.value + demand.runMs.value : 0;
  const [stockMs, chosenMs] = [costMsOn(stock, request), chosenCostMs(chosen, request)];
  const ratioAt = (ofChosen: number, ofStock: number): number =>
    (heldMs + ofChosen * chosenMs + SLACK_MS) /
    (Math.max(leastStockMs, ofStock * stockMs) + SLACK_MS);
  // The paces in the estimates can wander far, so a choice is bad only if the confirmed ones agree.
  const invokers = [chosen, stock];
  const paces = invokers.map((invoker) => invoker.forecastAt(request.nowMs).pace);
  const believed = believedPaces(invokers, paces, demand);
  const isGoodEnough = extensions.some((one) => one.isGoodEnough?.(request, chosenMs));
  return Math.min(
    isGoodEnough ? 1 : Infinity,
    ratioAt(1, 1),
    ratioAt(believed[0]! / paces[0]!, believed[1]! / paces[1]!),
  );
}

/**
 * Calls that queue for their own action's new container share its start, which was judged with the
 * call that caused it. `costMsOn` alone would count one slow start against every call of a burst.
 */
function chosenCostMs(chosen: InvokerState, request: PlacementRequest): number {
  const { action, demand, nowMs } = request;
  const costMs = costMsOn(chosen, request);
  if (!chosen.wouldQueue(action)) return costMs;
  const { jobs, firstMs } = chosen.forecastAt(nowMs);
  const awaitsOwnStart = jobs.every((job) => job.demand === demand && job.startLeftMs > 0);
  const { ownMs } = estimateWithBacklog(chosen, request);
  return Math.min(costMs, awaitsOwnStart ? ownMs - firstMs : ownMs);
}

/** The share of the cores that runs and start-ups keep busy. */
function busyShareOf({ peers, nowMs }: PlacementRequest): number {
  let [allCores, busyCores] = [0, 0];
  for (const invoker of peers) {
    const { cores, wantedCores, outsideThreads } = invoker.forecastAt(nowMs);
    allCores += cores;
    busyCores += Math.min(cores, wantedCores + outsideThreads);
  }
  return busyCores / allCores;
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
