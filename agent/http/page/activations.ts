import { ROLLOUT_FALLBACKS } from '../../../core/protocol/rollout';
import { FIRST_FATAL_STATUS } from '../../../core/protocol/timing-record';
import { markup, type Content, type Markup } from '../../../lib/markup';
import type { Activation, Ending, RecordedDecision } from '../../monitoring/activation';
import { explain } from '../../monitoring/explanation';
import { CALLS_KEPT, type RecentCalls } from '../../monitoring/recent-calls';
import { formatCount, formatDuration, plural } from '../../monitoring/wording';
import { badge, table } from './parts';

const ACTIVATIONS_SHOWN = 20;
const ID_SHOWN = 8;

export function recentActivations(calls: RecentCalls, chosenId: string): Markup {
  const rows = calls.latest(ACTIVATIONS_SHOWN).map((activation) => {
    const { id, atMs, action, placement, ending } = activation;
    const query = new URLSearchParams({ activation: id }).toString();
    const cells = [
      new Date(atMs).toISOString().slice(11, 19),
      markup`<a href="?${query}"><code>${id.slice(0, ID_SHOWN)}</code></a>`,
      action.split(/(?<=\/)/).map((part) => markup`${part}<wbr>`),
      placement?.invoker,
      placedBy(activation),
      ending ? endOf(ending) : markup`<span class="note">pending</span>`,
    ];
    return { cells, isMarked: id === chosenId };
  });
  const heading = markup`<h2>Recent activations <small class="paused">paused while you point at them</small></h2>`;
  if (rows.length === 0) return markup`${heading}<p class="empty">None yet.</p>`;
  return markup`${heading}${table(
    ['wide-only', '', 'name', 'number', '', 'number wide-only'],
    ['UTC', 'Id', 'Action', 'Invoker', 'Placed', 'Completion'],
    rows,
  )}`;
}

export function explanationOf(calls: RecentCalls, callId: string): Markup {
  if (!callId) return markup`<p class="empty">Choose a recent activation, or paste its id.</p>`;
  const activation = calls.find(callId);
  if (!activation) {
    return markup`<p class="empty" data-unknown>That id is not among this agent's last ${formatCount(CALLS_KEPT)} activations. A held call appears once it is released.</p>`;
  }
  const { action, decision, placement } = activation;
  return markup`<h3>${action}</h3>
<p class="sentence">${explain(activation)}</p>
<dl class="times">${timesOf(activation)}</dl>
${decision && [rankingOf(decision, placement?.invoker), inputsOf(decision)]}`;
}

function placedBy({ decision, placement }: Activation): Content {
  if (!placement) return '';
  const { fallback } = placement;
  if (fallback !== null)
    return badge(ROLLOUT_FALLBACKS.includes(fallback) ? 'plain' : 'warn', fallback);
  return badge('good', decision?.heldMs ? 'agent, held' : 'agent');
}

function endOf({ outcome, completionMs, timing }: Ending): Content {
  const failure =
    outcome === 'ok' ? (timing?.statusCode ?? 0) >= FIRST_FATAL_STATUS && 'failed' : outcome;
  const mark = failure ? badge('bad', failure) : !!timing?.initMs && badge('plain', 'cold');
  return markup`${mark} ${formatDuration(completionMs)}`;
}

function timesOf({ decision, placement, ending }: Activation): Content {
  return Object.entries({
    Decision: decision?.decisionMs,
    'In the plugin': placement?.waitedMs,
    'Until it started': ending?.timing?.waitMs,
    'Start-up': ending?.timing?.initMs,
    Run: ending?.timing?.runMs,
    Completion: ending?.completionMs,
  }).map(
    ([name, ms]) =>
      ms !== undefined && markup`<div><dt>${name}</dt><dd>${formatDuration(ms)}</dd></div>`,
  );
}

function rankingOf(decision: RecordedDecision, placedOn: number | undefined): Markup {
  const { ranked, scoredInvokers, usableInvokers } = decision;
  const rows = ranked.map(({ invoker, score, warmSlots, callsInFlight, unreservedMb }) => ({
    cells: [
      invoker === placedOn ? markup`<b>${invoker}</b> ← went here` : invoker,
      Number.isInteger(score) ? score : score.toFixed(3),
      warmSlots > 0 ? badge('good', warmSlots) : 'no',
      callsInFlight,
      `${formatCount(unreservedMb)} MB`,
    ],
    isMarked: invoker === placedOn,
  }));
  const scored = `${formatCount(scoredInvokers)} of ${plural(usableInvokers, 'usable invoker')} scored`;
  return markup`<h3>Ranking <small>${scored}</small></h3>${table(
    ['', 'number', 'number', 'number', 'number'],
    ['Invoker', 'Score', 'Warm', 'Calls', 'Unreserved'],
    rows,
  )}`;
}

function inputsOf({ inputs, ranked }: RecordedDecision): Content {
  if (inputs.length === 0) return '';
  const rows = inputs.map(({ name, winner, runnerUp }) => ({
    cells: [markup`<code>${name}</code>`, winner.toFixed(3), runnerUp.toFixed(3)],
  }));
  return markup`<h3>The network's inputs that differ most</h3>${table(
    ['', 'number', 'number'],
    ['Input', ...ranked.slice(0, 2).map(({ invoker }) => `Invoker ${invoker}`)],
    rows,
  )}`;
}
