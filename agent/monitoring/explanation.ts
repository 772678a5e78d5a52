import type { Activation, Ending, Placement, RankedInvoker, RecordedDecision } from './activation';
import { formatDuration, plural } from './wording';

/** Each follows "because". docs/monitoring.md lists the reasons. */
export const FALLBACK_WORDS: ReadonlyMap<string, string> = new Map([
  ['timeout', 'no answer reached the plugin within its deadline'],
  ['breaker-open', 'recent questions had gone unanswered, so the plugin did not ask'],
  ['disconnected', 'the plugin could not reach Redis'],
  ['overloaded', 'too many calls were already waiting for an answer'],
  ['bad-answer', "the plugin could not read the agent's answer"],
  ['declined', 'the agent could not rank the invokers'],
  ['no-usable-invoker', 'none of the ranked invokers was usable any more'],
  ['plugin-error', 'the plugin failed unexpectedly'],
  ['hold-expired', 'the call had been held for as long as the plugin allows'],
  ['agent-silent', "the call was held, and the agent's heartbeat stopped"],
  ['guard', 'the guard had taken the policy out of service'],
  ['shared-prefix', 'another cluster, or a controller with the same id, used the same prefix'],
  ['off', 'WhiskRank was switched off'],
  ['shadow', 'WhiskRank was in shadow mode'],
  ['not-enrolled', 'its namespace was not enrolled'],
  ['experiment', "it came in one of OpenWhisk's windows of an experiment"],
]);

const USUAL_PLACE = " The two were much alike, so the action's usual place was preferred.";

/** By OpenWhisk's status code. */
const FAILURES = [undefined, 'an application error', 'a developer error', 'a system error'];

/** Why a call went where it did, and how it ended, in plain sentences. */
export function explain({ decision, placement, ending }: Activation): string {
  return [
    placement ? wherePlaced(placement, decision) : 'No controller has yet said where it went.',
    decision?.heldMs && `It was held for ${formatDuration(decision.heldMs)} before this decision.`,
    decision && whyRanked(decision, placement),
    ending ? howEnded(ending) : placement && 'Its end is not yet known.',
  ]
    .filter(Boolean)
    .join(' ');
}

function wherePlaced(
  { invoker, fallback, standing }: Placement,
  decision: RecordedDecision | null,
): string {
  if (fallback !== null) {
    const reason = FALLBACK_WORDS.get(fallback) ?? `the plugin gave the reason "${fallback}"`;
    return `OpenWhisk's own algorithm sent it to invoker ${invoker}, because ${reason}.`;
  }
  if (standing) {
    return `It went to invoker ${invoker} by a standing answer: the policy had just chosen a warm container there for this action.`;
  }
  const first = decision?.ranked[0]?.invoker;
  if (!decision || first === undefined) {
    return `It went to invoker ${invoker} by a ranking that is not on record here: another agent's, or one sent with a hold.`;
  }
  return first === invoker
    ? `It went to invoker ${invoker}, the first choice of the policy ${decision.policy}.`
    : `It went to invoker ${invoker}, because the controller found ${decision.policy}'s first choice, invoker ${first}, unusable.`;
}

function whyRanked(decision: RecordedDecision, placement: Placement | null): string {
  const [winner, runnerUp] = decision.ranked;
  if (!winner) return '';
  const choice = choiceOf(decision, winner.invoker, placement);
  const own = `${choice}Invoker ${winner.invoker} had ${stateOf(winner)}`;
  if (!runnerUp) return `${own}, and no other was usable.`;
  const other = stateOf(runnerUp) === stateOf(winner) ? 'the same' : stateOf(runnerUp);
  const remark = decision.usualPlace ? USUAL_PLACE : remarkOnScores(winner.score, runnerUp.score);
  return `${own}; the runner-up, invoker ${runnerUp.invoker}, had ${other}.${remark}`;
}

function remarkOnScores(winner: number, runnerUp: number): string {
  if (winner < runnerUp) return ' The runner-up scored higher, but the agent was exploring.';
  return winner === runnerUp ? ' Their scores tied, so the lower id won.' : '';
}

/** Empty if `wherePlaced` has named the first choice. */
function choiceOf(
  { policy, shadow }: RecordedDecision,
  first: number,
  placement: Placement | null,
): string {
  if (placement?.fallback === null) return '';
  if (!shadow) return `The policy ${policy} ranked invoker ${first} first. `;
  const too = first === placement?.invoker ? ' too' : '';
  return `The decision was only a shadow: ${policy} would have chosen invoker ${first}${too}. `;
}

function stateOf({ warmSlots, callsInFlight }: RankedInvoker): string {
  return `${warmSlots > 0 ? 'a' : 'no'} warm container and ${plural(callsInFlight, 'call')} in flight`;
}

function howEnded({ outcome, completionMs, guessedCold, timing }: Ending): string {
  const time = formatDuration(completionMs);
  if (outcome === 'forced') return `The controller gave up waiting for it after ${time}.`;
  const failure = outcome === 'system-error' ? 'a system error' : FAILURES[timing?.statusCode ?? 0];
  const end = failure ? `ended with ${failure} after ${time}` : `completed in ${time}`;
  if (!timing) return `It ${end}, probably from a ${guessedCold ? 'cold' : 'warm'} start.`;
  const wasCold = timing.initMs > 0;
  const surprise = wasCold === guessedCold ? '' : ", against the agent's guess,";
  return `It started ${wasCold ? 'cold' : 'warm'}${surprise} and ${end}.`;
}
