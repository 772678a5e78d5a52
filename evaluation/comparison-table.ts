import Table from 'cli-table3';
import type { PolicySummary } from './comparison';

const REFERENCE_POLICY = 'hashing';

/** A table for the terminal. Means are compared with hashing, or else with the first policy. */
export function comparisonTable(summaries: readonly PolicySummary[]): string {
  const reference = summaries.find(({ policy }) => policy === REFERENCE_POLICY) ?? summaries[0]!;
  const table = new Table({
    head: ['policy', 'mean', `vs ${reference.policy}`, 'median', 'p99', 'cold starts'],
    colAligns: ['left', 'right', 'right', 'right', 'right', 'right'],
    style: { head: [], border: [], compact: true },
  });
  for (const summary of summaries) {
    const change = summary.meanFctMs / reference.meanFctMs - 1;
    table.push([
      summary.policy,
      seconds(summary.meanFctMs),
      summary === reference ? '' : `${change > 0 ? '+' : ''}${percent(change)}`,
      seconds(summary.medianFctMs),
      seconds(summary.p99FctMs),
      percent(summary.coldStartRate),
    ]);
  }
  return table.toString();
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`;
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)} %`;
}
