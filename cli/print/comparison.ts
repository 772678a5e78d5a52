import { objectiveSections } from '../../evaluation/objective-tables';
import { replaySection, verdictOn } from '../../evaluation/replay-section';
import type { ReplayCheck } from '../../evaluation/replay-check';
import type { Report } from '../../evaluation/report/page';
import { comparisonTable, fairnessCaption, fairnessTable } from '../../evaluation/tables';
import { terminalTable } from './terminal-table';

const MAX_FAIRNESS_ROWS = 20;

export function printReplayCheck(check: ReplayCheck): void {
  const { title, table, notes } = replaySection(check);
  console.log([`\n${title}`, terminalTable(table), ...notes, `${verdictOn(check)}\n`].join('\n'));
}

export function printComparison(
  { run, comparison }: Pick<Report, 'run' | 'comparison'>,
  { fairness }: { fairness?: boolean } = {},
): void {
  const { calls } = comparison.policies[0]!;
  const kind = run.simulated ? 'Simulated' : 'Real';
  console.log(`${kind} completion times in scenario "${run.scenario}"`);
  if (run.testbed) console.log(`Testbed: ${run.testbed}`);
  console.log(`Arrivals: ${run.arrivals}`);
  console.log(`Episodes: ${run.episodes}, with ${calls} calls in all; seed ${run.seed}`);
  if (comparison.replay) printReplayCheck(comparison.replay);
  console.log(terminalTable(comparisonTable(comparison)));
  console.log(comparison.intervalNote);
  for (const { title, table, notes } of objectiveSections(comparison, run.published)) {
    console.log([`\n${title}`, terminalTable(table), ...notes].join('\n'));
  }
  if (!fairness || comparison.replay?.withheld) return;
  console.log(`\n${fairnessCaption(comparison, MAX_FAIRNESS_ROWS)}`);
  console.log(terminalTable(fairnessTable(comparison, MAX_FAIRNESS_ROWS)));
}
