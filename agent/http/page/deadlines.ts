import { markup, type Content } from '../../../lib/markup';
import type { Compliance } from '../../monitoring/compliance';
import { formatCount, formatShare } from '../../monitoring/wording';
import { badge, table, NAME_SHOWN } from './parts';

const ACTIONS_SHOWN = 12;

/** Nothing until an action has a deadline or a bad annotation. */
export function deadlinesOf({ byAction }: Compliance): Content {
  if (byAction.size === 0) return false;
  const rows = [...byAction]
    .sort(([, a], [, b]) => b.ignored.length - a.ignored.length || b.missed - a.missed)
    .slice(0, ACTIONS_SHOWN)
    .map(([name, { met, missed, ignored }]) => ({
      cells: [
        name.slice(0, NAME_SHOWN),
        formatCount(met + missed),
        formatCount(missed),
        formatShare(met, met + missed),
        ignored.map((annotation) => badge('warn', annotation)),
      ],
    }));
  const shown = byAction.size > ACTIONS_SHOWN && `; ${ACTIONS_SHOWN} of ${byAction.size} actions`;
  return markup`<h2>Deadlines <small>since the start, most misses first${shown}</small></h2>${table(
    ['name', 'number', 'number', 'number', 'name'],
    ['Action', 'Calls', 'Missed', 'Met', 'Ignored annotations'],
    rows,
  )}`;
}
