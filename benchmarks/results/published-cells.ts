import type { readTable } from './marked-tables';

export type Row = ReturnType<typeof readTable>[number];

/** A change in a mean, with its 95 % interval where the page gives one. */
export interface Change {
  readonly percent: number;
  readonly interval?: { readonly low: number; readonly high: number };
}

/** The rows of each case. Only its first row names it, in bold or as code. */
export function casesOf(rows: readonly Row[]): Row[][] {
  const cases: Row[][] = [];
  for (const row of rows) {
    if (/^[`*]/.test(cellOf(row, 'Case'))) cases.push([]);
    cases.at(-1)!.push(row);
  }
  return cases;
}

export function formatChange(change: Change | undefined): string {
  if (!change) return 'not run';
  const { percent, interval } = change;
  const range = interval ? ` (${signed(interval.low)} to ${signed(interval.high)})` : '';
  return `${signed(percent)} %${range}`;
}

/** A whole number. Halves round away from zero, so that a gain and a loss are treated alike. */
export function signed(percent: number): string {
  const size = Math.round(Math.abs(percent));
  return size === 0 ? '0' : `${percent < 0 ? '-' : '+'}${size}`;
}

export function changesIn(rows: readonly Row[], column: string): Map<string, Change | undefined> {
  return new Map(rows.map((row) => [nameIn(row, 'Policy'), parseChange(cellOf(row, column))]));
}

export function parseChange(cell: string): Change | undefined {
  if (cell === '') return undefined;
  const match = /^([-+\d.]+) %(?: \(([-+\d.]+) to ([-+\d.]+)\))?$/.exec(cell);
  if (!match) throw new Error(`"${cell}" is not a percentage`);
  return {
    percent: Number(match[1]),
    ...(match[2] && { interval: { low: Number(match[2]), high: Number(match[3]) } }),
  };
}

/** The name that stands in backticks in the cell. */
export function nameIn(row: Row, column: string): string {
  return cellOf(row, column).split('`')[1] ?? '';
}

export function cellOf(row: Row, column: string): string {
  const cell = row[column];
  if (cell === undefined) throw new Error(`a table of results lacks the column "${column}"`);
  return cell;
}
