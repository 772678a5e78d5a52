import type { Comparison } from './comparison';
import { signedPercent } from './tables';

const MIN_GATE_EPISODES = 5;
const MAX_TAIL_RATIO = 1.1;

/** Why the policy that is not the reference has not won; undefined if it has. */
export function objectionTo(
  { policies, reference, replay }: Comparison,
  episodes: number,
  extraFailures = 0,
): string | undefined {
  const incumbent = policies.find(({ policy }) => policy === reference)!;
  const candidate = policies.find(({ policy }) => policy !== reference)!;
  if (replay?.withheld) return replay.withheld;
  if (episodes < MIN_GATE_EPISODES) {
    return `a win takes ${MIN_GATE_EPISODES} different episodes, and there are ${episodes}`;
  }
  if (extraFailures > 0) return `${extraFailures} more of its runs failed`;
  const extraFailedCalls = candidate.failedCalls - incumbent.failedCalls;
  if (extraFailedCalls > 0) return `${extraFailedCalls} more of its calls failed`;
  // While it is banned, a candidate's figures are those of OpenWhisk's own algorithm.
  if ((candidate.guardTrips ?? 0) > (incumbent.guardTrips ?? 0)) {
    return 'it trips the guard more often';
  }
  if (!(candidate.relativeDifferenceInterval!.high < 0)) {
    return candidate.relativeDifference < 0
      ? 'its gain could be chance; more episodes may settle that'
      : 'its mean completion time is no lower';
  }
  const tailRatio = candidate.p99FctMs / incumbent.p99FctMs;
  return tailRatio > MAX_TAIL_RATIO ? `its p99 is ${signedPercent(tailRatio - 1)} %` : undefined;
}
