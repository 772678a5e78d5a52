import { describePause } from '../../../core/protocol/keeper-pauses';
import { STOCK } from '../../../core/registry/openwhisk-schedulers';
import { markup, type Content } from '../../../lib/markup';
import type { ContainerEvent, ContainerHistory } from '../../monitoring/container-history';
import { formatCount, formatDuration, plural } from '../../monitoring/wording';
import { listedInvokers, type AgentState } from '../../status';
import { badge, table } from './parts';

const EVENTS_SHOWN = 12;
const TONES = { prepared: 'good', evicted: 'warn', expired: 'plain' } as const;

/** Nothing while no invoker has the plugin. */
export function containersOf(state: AgentState, history: ContainerHistory): Content {
  const report = state.keeper.report(listedInvokers(state.dispatcher.view));
  const { keeper, pause, reportingInvokers, unreportingInvokers } = report;
  if (reportingInvokers === 0) return false;
  const { preparations, unusedPreparations, evictions } = state.counters;
  const all = reportingInvokers + unreportingInvokers.count;
  const notes = [
    `${formatCount(reportingInvokers)} of ${plural(all, 'invoker')} report`,
    `${formatCount(evictions)} evicted`,
    `${formatCount(preparations)} prepared, ${formatCount(unusedPreparations)} of them in vain`,
  ];
  const who =
    keeper === STOCK || pause
      ? `OpenWhisk's own rules keep them${keeper === STOCK ? '' : `, since ${describePause(pause!)}`}.`
      : markup`<b>${keeper}</b> keeps them.`;
  const rows = history
    .latest(EVENTS_SHOWN)
    .map((event) => ({ cells: cellsOf(event, state.nowMs()) }));
  const kinds = ['number wide-only', 'number', 'name', '', 'number wide-only', 'name why'];
  const headings = ['Ago', 'Invoker', 'Action', 'What', 'Idle for', 'Why'];
  return markup`<h2>Containers <small>${notes.join(' · ')}</small></h2><p class="note">${who}</p>${
    rows.length > 0 && table(kinds, headings, rows)
  }`;
}

function cellsOf(
  { atMs, invoker, action, what, idleMs, why }: ContainerEvent,
  nowMs: number,
): Content[] {
  const idle = idleMs === undefined ? '–' : formatDuration(idleMs);
  const agoSeconds = Math.max(0, Math.round((nowMs - atMs) / 1000));
  return [`${formatCount(agoSeconds)} s`, invoker, action, badge(TONES[what], what), idle, why];
}
