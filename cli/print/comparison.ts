import {
  clusterText,
  figureSections,
  keepersText,
  overviewSection,
} from '../../evaluation/figure-sections';
import { objectiveSections } from '../../evaluation/objective-tables';
import { isInService, type Outcome } from '../../evaluation/outcome';
import type { ReplayCheck } from '../../evaluation/replay-check';
import { replaySection, verdictOn } from '../../evaluation/replay-section';
import { fairnessCaption, fairnessTable, type Section } from '../../evaluation/tables';
import { VERDICT_TITLE, verdictText } from '../../evaluation/verdict-text';
import { printable } from '../../lib/printable';
import { terminalTable, wrapped } from './terminal-table';

const MAX_FAIRNESS_ROWS = 20;

interface PrintOptions {
  readonly fairness?: boolean;
}

export function printReplayCheck(check: ReplayCheck): void {
  const { title, table, notes } = replaySection(check);
  console.log([`\n${title}`, terminalTable(table), ...notes, `${verdictOn(check)}\n`].join('\n'));
}

/** One of several runs gets only its leading table, so that all of them can be taken in. */
export function printComparison(outcome: Outcome, { fairness }: PrintOptions = {}): void {
  const { run, comparison } = outcome;
  const [leading, ...others] = figureSections(outcome);
  printOrigin(outcome);
  if (comparison.replay) printReplayCheck(comparison.replay);
  console.log([terminalTable(leading.table), ...leading.notes, comparison.intervalNote].join('\n'));
  objectiveSections(comparison, run.published).forEach(printSection);
  if (run.label === undefined) others.forEach(printSection);
  if (fairness && !comparison.replay?.withheld) {
    console.log(`\n${fairnessCaption(comparison, MAX_FAIRNESS_ROWS)}`);
    console.log(terminalTable(fairnessTable(comparison, MAX_FAIRNESS_ROWS)));
  }
  const verdict = (isInService(outcome) || comparison.matchingMemory) && verdictText(outcome);
  if (!verdict) return;
  console.log(
    [`\n${VERDICT_TITLE}`, ...[verdict.answer, ...verdict.paragraphs].map(wrapped)].join('\n'),
  );
}

export function printRuns(outcomes: readonly Outcome[], options: PrintOptions): void {
  outcomes.forEach((outcome, index) => {
    if (index > 0) console.log();
    printComparison(outcome, options);
  });
  if (outcomes[0]!.run.label !== undefined) printSection(overviewSection(outcomes));
}

function printOrigin(outcome: Outcome): void {
  const { run, comparison } = outcome;
  const kind = run.simulated ? 'Simulated' : 'Real';
  const figure = isInService(outcome) ? 'added delay' : 'completion times';
  console.log(`${kind} ${figure} in scenario "${run.scenario}"`);
  if (run.overrides?.length) console.log(`Set: ${printable(run.overrides.join(', '))}`);
  const keepers = keepersText(comparison);
  if (keepers) console.log(wrapped(keepers));
  if (run.testbed) console.log(`Testbed: ${run.testbed}`);
  console.log(`Cluster: ${clusterText(run.cluster)}`);
  console.log(`Arrivals: ${run.arrivals}`);
  const { calls } = comparison.policies[0]!;
  console.log(`Episodes: ${run.episodes}, with ${calls} calls in all; seed ${run.seed}`);
}

function printSection({ title, table, notes }: Section): void {
  console.log([`\n${title}`, terminalTable(table), ...notes.map(wrapped)].join('\n'));
}
