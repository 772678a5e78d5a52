import type { PlacementRequest, ReleaseOrder } from '../policies/policy';
import { deadlineMsOf } from '../protocol/wishes';
import type { Extension } from '../scheduling/extension';
import type { FunctionDemands } from '../view/function-demands';
import type { TrackedCall } from '../view/tracked-call';
import { timeLeftMs } from './estimates';

/** Gives each call the deadline that its action asks for. */
export class Deadlines implements Extension {
  constructor(private readonly demands: FunctionDemands) {}

  onAdmitting(call: TrackedCall): void {
    const { name, wishes } = call.action;
    if (wishes) call.deadlineMs = deadlineMsOf(wishes, this.demands.of(name).worstRunMs);
  }

  /** A policy may spend a call's slack, to save energy or to let a more urgent call go first. */
  isGoodEnough(request: PlacementRequest, costMs: number): boolean {
    const leftMs = timeLeftMs(request);
    return costMs <= leftMs && leftMs < Infinity;
  }
}

/** Each queue has one deadline, so that its oldest call is also its most urgent. */
export const EARLIEST_DEADLINE_FIRST: ReleaseOrder = {
  isStrict: true,
  classOf: ({ wishes }) => `${wishes?.deadlineMs} ${wishes?.deadlineFactor}`,
  priorityOf({ action, worstRunMs, arrivedMs, releaseByMs }) {
    const deadlineMs = deadlineMsOf(action.wishes, worstRunMs);
    return deadlineMs < Infinity ? arrivedMs + deadlineMs : releaseByMs;
  },
};
