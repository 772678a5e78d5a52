import type { Holding, PlacementRequest } from '../policies/policy';
import type { InvokerState } from '../view/invoker-state';
import type { RunningJob } from '../view/running-job';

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
  let [overdueCalls, coldCalls] = [0, 0];
  for (const invoker of candidates) {
    if (!invoker.mayBeRunning(demand)) continue;
    if (invoker.warmSlots(action) > 0) return false;
    for (const job of invoker.forecastAt(nowMs).jobs) {
      if (job.demand !== demand) continue;
      // A cold call may seem overdue only because start-ups are slow.
      if (job.cold) coldCalls++;
      else if (isOverdue(job, request) && isCalm(invoker, nowMs)) overdueCalls++;
      else return false;
    }
  }
  if (overdueCalls === 0) return false;
  if (coldCalls > 0 && heldMs < OVERDUE.startShare * demand.startMs.value) return false;
  return candidates.some(
    (invoker) =>
      !invoker.wouldQueue(action) &&
      invoker.forecastAt(nowMs).startingCalls === 0 &&
      isCalm(invoker, nowMs),
  );
}

/**
 * It must be so on the clock too. A function that mostly waits has too much contention taken out of
 * its first estimates.
 */
function isOverdue(job: RunningJob, { demand, profile }: PlacementRequest): boolean {
  return (
    job.runDoneMs > dueMsOf(job.scale.run * demand.runMs.value, demand.startMs.value) &&
    job.runSpentMs > dueMsOf(profile?.runMs ?? 0, profile?.startMs ?? 0)
  );
}

function dueMsOf(runMs: number, startMs: number): number {
  return OVERDUE.ratio * runMs + OVERDUE.startShare * startMs;
}

/** Where cores are short, calls are late for that reason, and each start-up would make them later. */
function isCalm(invoker: InvokerState, nowMs: number): boolean {
  const { busyShare } = invoker.work.host;
  if (invoker.freshSample(nowMs) && !Number.isNaN(busyShare)) return busyShare < CALM_SHARE;
  const { wantedCores, outsideThreads, cores } = invoker.forecastAt(nowMs);
  return wantedCores + outsideThreads < CALM_SHARE * cores;
}
