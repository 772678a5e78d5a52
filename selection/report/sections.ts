import { printable } from '../../lib/printable';
import { mean } from '../../lib/statistics';
import type { Provenance } from '../../evaluation/provenance';
import { range, seconds, type TextTable } from '../../evaluation/tables';
import type { CaseResult, SelectorComparison } from './compare-selectors';
import type { Question } from './thesis-questions';

export interface SelectionReport extends SelectorComparison, Provenance {
  readonly simulated: boolean;
  readonly scenario: string;
  readonly episodes: number;
  readonly seed: number;
  readonly questions: readonly Question[];
}

/** For the terminal and the page alike. */
export interface Section {
  readonly title: string;
  readonly table?: TextTable;
  readonly notes: readonly string[];
}

const LABELS = ['useCase', 'schedule', 'size', 'concurrency'] as const;

const share = (value: number): string => value.toFixed(3);
const signed = (value: number): string => `${value > 0 ? '+' : ''}${share(value)}`;

export function introduction({ scenario, episodes, seed }: SelectionReport): string {
  return (
    `Simulated model selection in scenario "${printable(scenario)}". ` +
    `Episodes: ${episodes}, each with nothing learned before it; seed ${seed}.`
  );
}

export function headlineSection({ policies, cases, reference }: SelectionReport): Section[] {
  const { experiment } = cases[0]!;
  const overall = {
    title: `All of "${printable(experiment)}"`,
    table: {
      head: ['selector', 'mean', 'median', 'p99', 'accuracy', 'objective', `less ${reference}'s`],
      rows: policies.map((row) => [
        row.policy,
        ...[row.meanFctMs, row.medianFctMs, row.p99FctMs].map((ms) => `${seconds(ms)} s`),
        share(row.meanAccuracy),
        share(row.objective),
        row.policy === reference ? '' : range(row.objectiveGainInterval, signed),
      ]),
    },
    notes: [
      'Accuracy is the mean confidence. The objective is the weighted sum of what each request got:',
      "the thesis's latency score, and its confidence over the best model's mean. Higher is better.",
      'The last column is a 95 % interval, paired by episode.',
    ],
  };
  const own = cases.filter((result) => result.experiment === experiment);
  const useCases = [...new Set(own.map(({ useCase }) => useCase))];
  if (useCases.length === 1) return [overall];
  const rows = policies.map(({ policy }, index) => [
    policy,
    ...useCases.map((name) => {
      const results = own.filter(({ useCase }) => useCase === name);
      return share(mean(results.map((result) => result.policies[index]!.objective)));
    }),
  ]);
  const table = { head: ['selector', ...useCases], rows };
  return [overall, { title: 'The objective by use case', table, notes: [] }];
}

export function questionsSection({ questions }: SelectionReport): Section[] {
  return questions.map(({ question, findings }, index) => ({
    title: `The thesis's question ${index + 1}, on mulambda: ${question}`,
    notes: [
      ...(index === 0 ? ['In brackets: the baseline that does best by the same measure.'] : []),
      ...findings.map(({ claim, holds, figures, explanation = '' }) =>
        `${holds ? 'Reproduced' : 'Differs'}: ${claim}; ${figures}. ${explanation}`.trim(),
      ),
    ],
  }));
}

/** A row for each case and selector of one experiment. */
export function caseTable(cases: readonly CaseResult[], reference: string): TextTable {
  const varied = variedLabels(cases);
  return {
    head: [
      'case',
      'selector',
      'mean',
      'median',
      'p95',
      'cold starts',
      'accuracy',
      'objective',
      `less ${reference}'s`,
      'most used',
    ],
    rows: cases.flatMap((result) =>
      result.policies.map((row, index) => [
        index === 0 ? varied.map((label) => result[label]).join(', ') : '',
        row.policy,
        ...[row.meanFctMs, row.medianFctMs, row.p95FctMs].map((ms) => `${seconds(ms)} s`),
        `${(100 * row.coldStartRate).toFixed(1)} %`,
        share(row.meanAccuracy),
        share(row.objective),
        row.policy === reference ? '' : range(row.objectiveGainInterval, signed),
        `${row.favourite.variant}, ${Math.round(100 * row.favourite.share)} %`,
      ]),
    ),
  };
}

export function variedLabels(cases: readonly CaseResult[]): (typeof LABELS)[number][] {
  return LABELS.filter((label) => cases.some((result) => result[label] !== cases[0]![label]));
}
