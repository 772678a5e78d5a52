import { stringify } from 'csv-stringify/sync';
import { printable } from '../../lib/printable';
import type { Point } from './series';

const SIGNIFICANT_DIGITS = 6;

/** What a chart shows, as rows of which the first is the head. */
export type ChartData = readonly (readonly (string | number | undefined)[])[];

/** A row for each x and a column for each line, which is how a spreadsheet charts them. */
export function dataOfLines(
  xHead: string,
  lines: readonly (readonly [head: string, points: readonly Point[]])[],
): ChartData {
  const columns = lines.map(([, points]) => new Map(points));
  const xs = [...new Set(columns.flatMap((column) => [...column.keys()]))].sort((a, b) => a - b);
  return [
    [xHead, ...lines.map(([head]) => head)],
    ...xs.map((x) => [x, ...columns.map((column) => column.get(x))]),
  ];
}

export function csvOf(data: ChartData): string {
  const rounded = (value: number): number =>
    Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS));
  // XML, in which the CSV is kept, allows no control characters.
  const rows = data.map((row) =>
    row.map((cell) => (typeof cell === 'number' ? rounded(cell) : printable(cell ?? ''))),
  );
  return stringify(rows, { escape_formulas: true });
}
