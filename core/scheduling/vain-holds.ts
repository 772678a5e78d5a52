import type { Holding, PlacementRequest } from '../policies/policy';
import type { InvokerState } from '../view/invoker-state';

/** A call is overdue after this many times its estimate, and this share of a start-up more. */
const OVERDUE = { ratio: 4, startShare: 0.5 };
/** Of an invoker's cores. */
const CALM_SHARE = 0.7;

/**
 * The request with its hold at an end, if the containers that the call would wait for may not come
 * free. An overdue call's estimate says that it ends at any moment, so a policy would wait for it up
 * to the plugin's limit, and then still pay the cold start that OpenWhisk would have begun at once.
 */
export function withoutVainHold(request: PlacementRequest): PlacementRequest {
  const { holding } = request;
  if (!holding?.leftMs || !isInVain(request, holding)) return request;
  return { ...request, holding: holding.heldMs > 0 ? { ...holding, leftMs: 0 } : undefined };
}

function isInVain(request: PlacementRequest, { heldMs }: Holding): boolean {
  const { action, candidates, demand, nowMs } = request;
  const slackMs = OVERDUE.startShare * demand.startMs.value;
  let [overdueCalls, coldCalls] = [0, 0];
  for (const invoker of candidates) {
    if (!invoker.mayBeRunning(demand)) continue;
    if (invoker.warmSlots(action) > 0) return false;
    for (const job of invoker.forecastAt(nowMs).jobs) {
      if (job.demand !== demand) continue;
      const dueMs = OVERDUE.ratio * job.scale.run * demand.runMs.value + slackMs;
      // A cold call may seem overdue only because start-ups are slow.
      if (job.cold) coldCalls++;
      else if (job.runDoneMs > dueMs && isCalm(invoker, nowMs)) overdueCalls++;
      else return false;
    }
  }
  if (overdueCalls === 0 || (coldCalls > 0 && heldMs < slackMs)) return false;
  return candidates.some(
    (invoker) =>
      !invoker.wouldQueue(action) &&
      invoker.forecastAt(nowMs).startingCalls === 0 &&
      isCalm(invoker, nowMs),
  );
}

/** Where cores are short, calls are late for that reason, and each start-up would make them later. */
function isCalm(invoker: InvokerState, nowMs: number): boolean {
  const { busyShare } = invoker.work.host;
  if (invoker.freshSample(nowMs) && !Number.isNaN(busyShare)) return busyShare < CALM_SHARE;
  const { wantedCores, outsideThreads, cores } = invoker.forecastAt(nowMs);
  return wantedCores + outsideThreads < CALM_SHARE * cores;
}
