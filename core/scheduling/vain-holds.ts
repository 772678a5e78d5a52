import type { Holding, PlacementRequest } from '../policies/policy';

/** A call is overdue after this many times its estimate, and this share of a start-up more. */
const OVERDUE = { ratio: 4, startShare: 0.5 };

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
  let [running, overdue, overdueWarm] = [0, 0, 0];
  for (const invoker of candidates) {
    if (!invoker.mayBeRunning(demand)) continue;
    if (invoker.warmSlots(action) > 0) return false;
    for (const job of invoker.forecastAt(nowMs).jobs) {
      if (job.demand !== demand) continue;
      running++;
      if (job.runDoneMs <= OVERDUE.ratio * job.scale.run * demand.runMs.value + slackMs) continue;
      overdue++;
      if (!job.cold) overdueWarm++;
    }
  }
  // A cold call may seem overdue only because start-ups are slow, and more of them would be slower still.
  if (overdueWarm === 0 || (overdue < running && heldMs < slackMs)) return false;
  return candidates.some((invoker) => !invoker.wouldQueue(action));
}
