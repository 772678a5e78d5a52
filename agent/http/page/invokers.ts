import { markup, type Content, type Markup } from '../../../lib/markup';
import { isHealthTest } from '../../../core/openwhisk/container-pool';
import type { InvokerInfo } from '../../../core/protocol/controller-messages';
import { rankTop } from '../../../lib/ranking';
import type { ClusterView } from '../../../core/view/cluster-view';
import type { InvokerView } from '../../../core/view/invoker-view';
import type { ClusterTotals } from '../../monitoring/cluster-totals';
import { labelOf } from '../../monitoring/container-history';
import { MEMORY_STATES, memoryMbOf, type MemoryMb } from '../../monitoring/invoker-memory';
import { formatCount, formatDuration } from '../../monitoring/wording';
import { badge, table, NAME_SHOWN } from './parts';

const INVOKERS_SHOWN = 24;
const ACTIONS_SHOWN = 4;
const STATUS_TONES = { up: 'good', unhealthy: 'warn', unresponsive: 'warn', down: 'bad' } as const;

export function invokersOf(view: ClusterView, totals: ClusterTotals, nowMs: number): Markup {
  const { listed } = totals;
  if (listed.length === 0) {
    return markup`<h2>Invokers</h2><p class="empty">No controller has listed any yet.</p>`;
  }
  const isCapped = listed.length > INVOKERS_SHOWN;
  const notes = Object.entries({
    ...totals.byStatus,
    ...totals.byDrainPhase,
    'without a fresh sample': totals.withoutFreshSample,
  })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${formatCount(count)} ${what}`);
  if (isCapped) notes.push(`the ${INVOKERS_SHOWN} busiest are shown`);
  const rows = (isCapped ? busiest(totals) : listed).map((info) => ({
    cells: cellsOf(info, view.invokers.get(info.id), nowMs),
  }));
  return markup`<h2>Invokers <small>${notes.join(' · ')}</small></h2>${table(
    ['number', '', 'number', 'memory', 'gauge', 'number', 'chips'],
    ['Id', 'Health', 'Calls', memoryHeading(), 'CPU', 'Sample age', 'Idle warm containers'],
    rows,
  )}`;
}

function busiest({ listed, calls }: ClusterTotals): InvokerInfo[] {
  return rankTop(calls, INVOKERS_SHOWN).map((index) => listed[index]!);
}

function cellsOf(
  { id, status, drain }: InvokerInfo,
  invoker: InvokerView,
  nowMs: number,
): Content[] {
  const { sampledAtMs } = invoker;
  const isFresh = invoker.freshSample(nowMs) !== undefined;
  const age =
    sampledAtMs === undefined
      ? 'none'
      : formatDuration(Math.max(0, Math.round(nowMs - sampledAtMs)));
  return [
    id,
    [badge(STATUS_TONES[status], status), drain && [' ', badge('warn', drain)]],
    invoker.callsInFlight,
    memoryBar(memoryMbOf(invoker)),
    gauge(isFresh ? invoker.work.host.busyShare : NaN),
    isFresh ? age : badge('warn', age),
    warmContainers(invoker),
  ];
}

function memoryHeading(): Content {
  return [
    'MB ',
    MEMORY_STATES.map((state) => markup`<span class="key is-${state}">${state}</span> `),
  ];
}

function memoryBar({ busy, idle, free }: MemoryMb): Content {
  const bar = markup`<svg viewBox="0 0 ${busy + idle + free} 1" preserveAspectRatio="none" aria-hidden="true"><path class="is-busy" d="M0 0h${busy}v1H0z"/><path class="is-idle" d="M${busy} 0h${idle}v1h-${idle}z"/></svg>`;
  return [bar, [busy, idle, free].map(formatCount).join(' · ')];
}

function gauge(share: number): Content {
  if (!Number.isFinite(share)) return '–';
  const tone = share >= 0.9 && 'full';
  return markup`<progress class="${tone}" value="${share.toFixed(2)}"></progress>${Math.round(100 * share)}%`;
}

function warmContainers({ idleContainers }: InvokerView): Content {
  const counts = new Map<string, number>();
  for (const { action } of idleContainers) {
    if (isHealthTest(action.name)) continue;
    const label = labelOf(action);
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const chips = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, ACTIONS_SHOWN)
    .map(([name, count]) => badge('plain', markup`${name.slice(0, NAME_SHOWN)} <b>×${count}</b>`));
  const more = counts.size - chips.length;
  return [chips, more > 0 && markup`<span class="note">and ${more} more</span>`];
}
