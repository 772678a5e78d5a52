import { markup, type Content } from '../../../lib/markup';
import { impossibilityOf } from '../../../core/workflows/workflow';
import type { WorkflowState } from '../../../core/workflows/workflow-state';
import type { Workflows } from '../../../core/workflows/workflows';
import { formatCount, formatDuration, formatShare } from '../../monitoring/wording';
import { badge, table } from './parts';

const RESULT_TONES = { met: 'good', missed: 'warn', failed: 'bad' } as const;

/** Nothing until one is declared. */
export function workflowsOf({ states }: Workflows): Content {
  if (states.size === 0) return false;
  const warnings = [...states.values()].map(({ workflow, leastMs }) => {
    const warning = impossibilityOf(workflow.targetMs, leastMs);
    return warning && markup`<p class="notice bad"><b>${workflow.name}:</b> ${warning}.</p>`;
  });
  return markup`<h2>Workflows <small>since the start</small></h2>${table(
    ['name', 'number', 'number', 'number wide-only', 'number', 'name'],
    ['Name', 'Target', 'Last run', 'Runs', 'Met', "Stages' invokers"],
    [...states.values()].map((state) => ({ cells: cellsOf(state) })),
  )}${warnings}`;
}

function cellsOf({ workflow, runs, counts, plan }: WorkflowState): Content[] {
  const last = runs.at(-1);
  const allRuns = counts.met + counts.missed + counts.failed;
  const stages = (plan ?? last?.placement ?? []).map((ids, at) => {
    return markup`${badge('plain', markup`${workflow.stages[at]!.name} <b>${ids.join(' ')}</b>`)} `;
  });
  return [
    workflow.name,
    formatDuration(workflow.targetMs),
    last
      ? badge(
          RESULT_TONES[last.result],
          last.result === 'failed' ? 'failed' : formatDuration(last.endToEndMs),
        )
      : '–',
    formatCount(allRuns),
    formatShare(counts.met, allRuns),
    stages,
  ];
}
