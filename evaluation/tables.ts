import type { Comparison } from './comparison';
import type { Interval } from './intervals';

/** Cells as text, for the terminal and the report alike. The first column holds names. */
export interface TextTable {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function comparisonTable(comparison: Comparison): TextTable {
  const { policies, reference, confidence, replay } = comparison;
  const interval = `${100 * confidence} % interval`;
  return {
    head: ['policy', 'mean', interval, `vs ${reference}`, interval, 'median', 'p99', 'cold starts'],
    rows: policies.map((summary) => [
      summary.policy,
      `${seconds(summary.meanFctMs)} s`,
      range(summary.meanFctIntervalMs, seconds),
      ...(summary.policy === reference
        ? ['', '']
        : replay?.withheld
          ? ['withheld', '']
          : [
              `${signedPercent(summary.relativeDifference)} %`,
              range(summary.relativeDifferenceInterval, signedPercent),
            ]),
      `${seconds(summary.medianFctMs)} s`,
      `${seconds(summary.p99FctMs)} s`,
      `${(100 * summary.coldStartRate).toFixed(1)} %`,
    ]),
  };
}

/** The `maxRows` worst functions, then two rows that cover all of them. */
export function fairnessTable({ fairness, reference }: Comparison, maxRows: number): TextTable {
  const others = fairness.policies.filter(({ policy }) => policy !== reference);
  const functions = fairness.functions
    .slice(0, maxRows)
    .map((row) => [
      row.function,
      String(row.calls),
      `${seconds(row.referenceMeanFctMs)} s`,
      ...others.map(({ policy }) => row.percentOfReference[policy]!.toFixed(1)),
    ]);
  return {
    head: ['function', 'calls', reference, ...others.map(({ policy }) => policy)],
    rows: [
      ...functions,
      ['worst of all', '', '', ...others.map(({ worstPercent }) => worstPercent.toFixed(1))],
      ['functions slower', '', '', ...others.map(({ slowerFunctions }) => `${slowerFunctions}`)],
    ],
  };
}

export function fairnessCaption({ fairness, reference }: Comparison, maxRows: number): string {
  const { functionCount, untrackedCalls } = fairness;
  return [
    `Each function's mean completion time as a percentage of that under ${reference}, worst first.`,
    ...(functionCount > maxRows ? [`These are ${maxRows} of ${functionCount} functions.`] : []),
    ...(untrackedCalls > 0 ? [`${untrackedCalls} calls of further functions are left out.`] : []),
  ].join(' ');
}

export function range(interval: Interval | null, format: (value: number) => string): string {
  return interval ? `${format(interval.low)} to ${format(interval.high)}` : 'none';
}

export function seconds(ms: number): string {
  return (ms / 1000).toFixed(ms < 1000 ? 3 : 2);
}

export function signedPercent(share: number): string {
  return `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}`;
}
