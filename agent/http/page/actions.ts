import { markup, type Content } from '../../../lib/markup';
import { PERIOD_MS, type ActionSummary, type DelayCause } from '../../monitoring/action-figures';
import { formatCount, formatDuration } from '../../monitoring/wording';
import { badge, table, NAME_SHOWN } from './parts';

const CAUSE_WORDS: Record<DelayCause, string> = {
  'failed-action': 'It crashes, or reaches its time limit.',
  'failed-platform': 'OpenWhisk loses its calls, or cannot start its container.',
  held: 'Its calls are held for a container or for cores.',
  queued: 'Its calls queue on invokers that have no room.',
  path: 'Warm calls, on their way or waiting for a resume.',
  first: 'Cold starts of new versions or callers.',
  elsewhere: 'Cold starts while another invoker had an idle container.',
  busy: 'Cold starts while all its containers were busy.',
  evicted: 'Cold starts after its containers were evicted.',
  expired: 'Cold starts after its containers had expired.',
  destroyed: 'Cold starts after a failure or a restart.',
  unexplained: 'Cold starts where the agent expected a container.',
};

/** Nothing until a call has failed, or has had a timing record. */
export function actionsOf(worst: readonly ActionSummary[]): Content {
  if (worst.length === 0) return false;
  const rows = worst.map(({ action, calls, failedCalls, coldStarts, meanDelayMs, cause }) => ({
    cells: [
      action.slice(0, NAME_SHOWN),
      formatCount(calls),
      failedCalls > 0 ? badge('bad', formatCount(failedCalls)) : 0,
      formatCount(coldStarts),
      meanDelayMs === null ? '–' : formatDuration(meanDelayMs),
      CAUSE_WORDS[cause],
    ],
  }));
  const minutes = PERIOD_MS / 60_000;
  return markup`<h2>Actions <small>the last ${minutes} to ${2 * minutes} minutes, most time lost first</small></h2>${table(
    ['name', 'number', 'number', 'number', 'number', 'name why'],
    ['Action', 'Calls', 'Failed', 'Cold', 'Mean delay', 'Main cause'],
    rows,
  )}`;
}
