import { estimateWithBacklog, type BacklogEstimate } from '../policies/backlog-estimate';
import type { PlacementRequest } from '../policies/policy';
import { estimatedJoules } from '../protocol/machine-facts';
import { deadlineMsOf } from '../protocol/wishes';
import type { FunctionDemand } from '../view/function-demands';
import type { InvokerState } from '../view/invoker-state';

export interface DeadlineEstimate extends BacklogEstimate {
  /** The running calls that would miss their deadlines only because of this one. */
  readonly endangeredCalls: number;
}

export function estimateDeadlines(
  invoker: InvokerState,
  request: PlacementRequest,
): DeadlineEstimate {
  const { mustQueue, coldChance, ownMs, causedMs } = estimateWithBacklog(invoker, request);
  const { jobs, finishMs, pace, model } = invoker.forecastAt(request.nowMs);
  let endangeredCalls = 0;
  for (let index = 0; !mustQueue && index < jobs.length; index++) {
    const leftMs = jobs[index]!.dueAtMs - request.nowMs;
    if (finishMs[index]! <= leftMs && pace * model.finishMs[index]! > leftMs) endangeredCalls++;
  }
  return { mustQueue, coldChance, ownMs, causedMs, endangeredCalls };
}

/** Until the call's deadline: negative once that has passed, and infinite if it has none. */
export function timeLeftMs({ action, demand, holding }: PlacementRequest): number {
  return deadlineMsOf(action.wishes, demand.worstRunMs) - (holding?.heldMs ?? 0);
}

/** Of one run: the profile's figure, else an estimate from the declared power, else NaN. */
export function energyJoulesOn({ work, machine }: InvokerState, demand: FunctionDemand): number {
  return (
    demand.byHardware?.get(work.hardware)?.energyJoules ??
    estimatedJoules(machine, work.runMsOf(demand), demand.threads / work.host.cores)
  );
}
