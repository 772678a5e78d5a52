import { ROLLOUT_FALLBACKS } from '../../../core/protocol/rollout';
import { markup, type Content, type Markup } from '../../../lib/markup';
import type { ClusterTotals } from '../../monitoring/cluster-totals';
import type { Monitor } from '../../monitoring/monitor';
import { STEP_MS, type Timeline } from '../../monitoring/timeline';
import { formatCount, formatShare, plural } from '../../monitoring/wording';
import type { AgentState } from '../../status';

const STEPS_A_MINUTE = 60_000 / STEP_MS;
const REASONS_SHOWN = 3;

export function figuresOf(state: AgentState, monitor: Monitor, totals: ClusterTotals): Content {
  const { counters, dispatcher } = state;
  const lastMinute = (timeline: Timeline): number =>
    timeline.read(state.nowMs(), STEPS_A_MINUTE).reduce((sum, { count }) => sum + count, 0);
  const byAgent = lastMinute(monitor.durations.timelines.waitForAgent);
  const placed = byAgent + lastMinute(monitor.durations.timelines.waitForFallback);
  const fallbacks = Object.entries(counters.fallbacks.toJSON()).sort((a, b) => b[1] - a[1]);
  const reasonsOf = (arePlanned: boolean): string => {
    const reasons = fallbacks
      .filter(([reason]) => ROLLOUT_FALLBACKS.includes(reason) === arePlanned)
      .map(([reason, count]) => `${reason} ${formatCount(count)}`);
    return `since the start${reasons.length > 0 ? ': ' : ''}${reasons.slice(0, REASONS_SHOWN).join(', ')}`;
  };
  const timed = counters.rightWarmGuesses + counters.wrongWarmGuesses;
  const { agreed, differed } = monitor.recentCalls.shadow;
  return [
    figure(
      'Placed by the agent',
      formatShare(byAgent, placed),
      `of ${plural(placed, 'call')} in the last minute`,
    ),
    figure('Fallbacks', formatCount(counters.unplannedFallbacks), reasonsOf(false)),
    counters.plannedFallbacks > 0 &&
      figure('Left to OpenWhisk', formatCount(counters.plannedFallbacks), reasonsOf(true)),
    figure(
      'Calls in flight',
      formatCount(totals.callsInFlight),
      `and ${formatCount(dispatcher.heldCalls)} held`,
    ),
    figure(
      'Cold starts',
      formatShare(counters.coldStarts, timed),
      timed > 0
        ? `since the start; ${formatShare(counters.rightWarmGuesses, timed)} of warm guesses right`
        : 'no timing record yet',
    ),
    agreed + differed > 0 &&
      figure(
        'Agrees with OpenWhisk',
        formatShare(agreed, agreed + differed),
        `of ${plural(agreed + differed, 'shadow decision')}`,
      ),
  ];
}

function figure(name: string, value: string, note: string): Markup {
  return markup`<div><dt>${name}</dt><dd class="value">${value}</dd><dd class="note">${note}</dd></div>`;
}
