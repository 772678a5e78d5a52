import type { ReleaseOrder } from '../policies/policy';
import { deadlineMsOf } from '../protocol/wishes';

/** The times of a start-up and a run are only estimates, so the rest of the slack is kept for them. */
const SHARE_OF_SLACK = 0.5;

/** For policies that read no deadlines. It keeps their holds from costing a call its deadline. */
export const SHORTEST_RUN_FIRST: ReleaseOrder = {
  isStrict: false,
  classOf: () => '',
  priorityOf: ({ demand }) => demand.runMs.value,
  holdLimitMsOf({ wishes }, { startMs, worstRunMs }) {
    const slackMs = deadlineMsOf(wishes, worstRunMs) - startMs.value - worstRunMs;
    // If a cold start would be too late anyway, a busy container is the call's only chance.
    return slackMs >= 0 ? SHARE_OF_SLACK * slackMs : Infinity;
  },
};
