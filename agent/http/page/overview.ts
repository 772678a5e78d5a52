import { namespacesText } from '../../../core/protocol/reports';
import { markup, type Content, type Markup } from '../../../lib/markup';
import type { ClusterTotals } from '../../monitoring/cluster-totals';
import type { Monitor } from '../../monitoring/monitor';
import { STEP_MS, type Timeline } from '../../monitoring/timeline';
import { formatCount, formatShare, plural } from '../../monitoring/wording';
import type { AgentState, Summary } from '../../status';
import { badge } from './parts';

const STEPS_A_MINUTE = 60_000 / STEP_MS;
const HASH_SHOWN = 12;
const REASONS_SHOWN = 3;
const KAFKA_TONES = { connected: 'good', unreachable: 'warn', off: 'plain' } as const;

export function headerOf(summary: Summary): Markup {
  const { role, version, policy, model, guardTripped, kafka } = summary;
  return markup`<h1>WhiskRank <small>${version}</small></h1>
${badge(role === 'active' ? 'good' : 'warn', role)}
${badge('plain', markup`policy <b>${policy}</b>`)}
${model && badge('plain', markup`model <code>${model.slice(0, HASH_SHOWN)}</code>`)}
${guardTripped ? badge('bad', 'guard tripped') : badge('plain', 'guard not tripped')}
${badge(KAFKA_TONES[kafka], `Kafka ${kafka}`)}`;
}

export function noticesOf({ ready, role, guardTripped, bannedNamespaces }: Summary): Content {
  const notice = (tone: string, title: string, text: string): Markup =>
    markup`<p class="notice ${tone}"><b>${title}</b> ${text}</p>`;
  if (!ready) {
    const text = 'It cannot reach Redis, or is still catching up, and answers no call.';
    return notice('bad', 'This agent is not ready.', text);
  }
  if (role === 'standby') {
    const text = "It follows the cluster and answers no call. Calls are on the active one's page.";
    return notice('warn', 'This agent is a standby.', text);
  }
  const whose =
    bannedNamespaces.count > 0 ? `the calls of ${namespacesText(bannedNamespaces)}` : 'all calls';
  const text = `The policy's choices were far worse than OpenWhisk's, which places ${whose} for now.`;
  return guardTripped && notice('bad', 'The guard has tripped.', text);
}

export function figuresOf(state: AgentState, monitor: Monitor, totals: ClusterTotals): Content {
  const { counters, dispatcher } = state;
  const lastMinute = (timeline: Timeline): number =>
    timeline.read(state.nowMs(), STEPS_A_MINUTE).reduce((sum, { count }) => sum + count, 0);
  const byAgent = lastMinute(monitor.durations.timelines.waitForAgent);
  const placed = byAgent + lastMinute(monitor.durations.timelines.waitForFallback);
  const fallbacks = Object.entries(counters.fallbacks.toJSON()).sort((a, b) => b[1] - a[1]);
  const reasons = fallbacks.map(([reason, count]) => `${reason} ${formatCount(count)}`);
  const timed = counters.rightWarmGuesses + counters.wrongWarmGuesses;
  const { agreed, differed } = monitor.recentCalls.shadow;
  return [
    figure(
      'Placed by the agent',
      formatShare(byAgent, placed),
      `of ${plural(placed, 'call')} in the last minute`,
    ),
    figure(
      'Fallbacks',
      formatCount(fallbacks.reduce((sum, [, count]) => sum + count, 0)),
      `since the start${reasons.length > 0 ? ': ' : ''}${reasons.slice(0, REASONS_SHOWN).join(', ')}`,
    ),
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
