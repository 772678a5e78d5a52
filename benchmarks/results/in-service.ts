import { table } from './markdown';
import { readTable } from './marked-tables';
import {
  casesOf,
  cellOf,
  nameIn,
  parseChange,
  signed,
  type Change,
  type Row,
} from './published-cells';

/** The README's columns. Where one has several policies, it shows the one with the least delay. */
export const CONTENDERS = [
  {
    style: 'fpc',
    label: 'the best FPC',
    has: (policy: string): boolean => policy.startsWith('fpc'),
  },
  {
    style: 'rule',
    label: 'the best rule',
    has: (policy: string): boolean => !/^(hashing|fpc|faasrank|whiskrank)/.test(policy),
  },
  {
    style: 'whiskrank',
    label: 'whiskrank',
    has: (policy: string): boolean => policy === 'whiskrank',
  },
  {
    style: 'whiskrank-hold',
    label: 'whiskrank-hold',
    has: (policy: string): boolean => policy === 'whiskrank-hold',
  },
] as const;

export interface ServiceCase {
  readonly name: string;
  readonly stockDelay: string;
  /** One for each of `CONTENDERS`. */
  readonly againstStock: readonly Change[];
}

/** Read from the table `service` of the results page, since the two pages must agree. */
export function readInService(resultsPage: string): ServiceCase[] {
  return casesOf(readTable(resultsPage, 'service')).map((rows) => ({
    name: cellOf(rows[0]!, 'Case').replaceAll('*', ''),
    stockDelay: cellOf(rows[0]!, 'Added delay'),
    againstStock: CONTENDERS.map((contender) => bestChangeOf(contender, rows)),
  }));
}

export function inServiceTable(cases: readonly ServiceCase[]): string {
  return table(
    ['Trace and memory', 'stock', ...CONTENDERS.map(({ label }) => label)],
    cases.map(({ name, stockDelay, againstStock }) => [
      name,
      stockDelay,
      ...againstStock.map(({ percent }) => `${signed(percent)} %`),
    ]),
  );
}

function bestChangeOf({ label, has }: (typeof CONTENDERS)[number], rows: readonly Row[]): Change {
  const [best] = rows
    .filter((row) => has(nameIn(row, 'Policy')))
    .flatMap((row) => parseChange(cellOf(row, 'Against stock')) ?? [])
    .sort((a, b) => a.percent - b.percent);
  if (!best) throw new Error(`the table service has no row for ${label}`);
  return best;
}
