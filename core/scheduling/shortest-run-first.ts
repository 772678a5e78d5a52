import type { ReleaseOrder } from '../policies/policy';
import { deadlineMsOf } from '../protocol/wishes';
import type { FunctionDemand } from '../view/function-demands';

/** The times of a start-up and a run are only estimates, so the rest of the slack is kept for them. */
const SHARE_OF_SLACK = 0.5;

/** For policies that read no deadlines. It keeps their holds from costing a call its deadline. */
export const SHORTEST_RUN_FIRST: ReleaseOrder = {
  isStrict: false,
  classOf: () => '',
  priorityOf: ({ demand }) => demand.runMs.value,
  holdLimitMsOf({ wishes }, demand) {
    const deadlineMs = deadlineMsOf(wishes, demand.worstRunMs);
    if (deadlineMs === Infinity) return Infinity;
    const slacksMs = coldTimesMsOf(demand).map((coldMs) => deadlineMs - coldMs);
    // If every cold start would be too late, a busy container is the call's only chance, and no limit is set.
    return Math.round(SHARE_OF_SLACK * Math.min(...slacksMs.filter((slackMs) => slackMs >= 0)));
  },
};

/** A start-up and a run, on each class of hardware that the function was profiled on. */
function coldTimesMsOf({ startMs, runMs, byHardware }: FunctionDemand): number[] {
  const classes = byHardware ? [...byHardware.values()] : [{ startRatio: 1, runRatio: 1 }];
  return classes.map(
    ({ startRatio, runRatio }) => startRatio * startMs.value + runRatio * runMs.value,
  );
}
