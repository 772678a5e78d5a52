import type { Comparison } from './comparison';
import type { Interval } from '../lib/intervals';

/** Cells as text, for the terminal and the report alike. The first column holds names. */
export interface TextTable {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** Of a table with a column for each policy or run: how many come first and say what a row is. */
  readonly keyColumns?: number;
}

export interface Section {
  readonly title: string;
  readonly table: TextTable;
  readonly notes: readonly string[];
}

/** Cuts a table with `keyColumns` into parts that fit, each of which repeats those columns. */
export function splitColumns(table: TextTable, fits: (part: TextTable) => boolean): TextTable[] {
  const { head, rows, keyColumns = head.length } = table;
  const partOf = (from: number, until: number): TextTable => {
    const pick = (cells: readonly string[]): string[] => [
      ...cells.slice(0, keyColumns),
      ...cells.slice(from, until),
    ];
    return { head: pick(head), rows: rows.map(pick), keyColumns };
  };
  const parts: TextTable[] = [];
  for (let from = keyColumns; from < head.length;) {
    let until = from + 1;
    while (until < head.length && fits(partOf(from, until + 1))) until++;
    parts.push(partOf(from, until));
    from = until;
  }
  return parts.length > 0 ? parts : [table];
}

export function comparisonTable(comparison: Comparison): TextTable {
  const { policies, reference, confidence, replay } = comparison;
  const interval = `${100 * confidence} % interval`;
  return {
    head: ['policy', 'mean', interval, `vs ${reference}`, interval, 'median', 'p99'],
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
    ]),
  };
}

/** The `maxRows` worst functions, then two rows that cover all of them. Networks come first. */
export function fairnessTable(comparison: Comparison, maxRows: number): TextTable {
  const { fairness, reference, policies } = comparison;
  const networks = new Set(policies.filter(({ model }) => model).map(({ policy }) => policy));
  const others = fairness.policies
    .filter(({ policy }) => policy !== reference)
    .sort((a, b) => Number(networks.has(b.policy)) - Number(networks.has(a.policy)));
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
    keyColumns: 3,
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

/** In the unit that suits `scaleMs`. */
export function duration(ms: number, scaleMs = ms): string {
  return scaleMs < 1000 ? `${ms.toFixed(scaleMs < 100 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)} %`;
}

export function signedPercent(share: number): string {
  return `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}`;
}
