import { DEFAULT_POLICY } from '../../core/registry/policies';
import { table } from './markdown';
import { readTable } from './marked-tables';
import { cellOf, formatChange, nameIn, parseChange, type Row } from './published-cells';
import { STEADY_CASES } from './steady';

const LABELS: Record<string, string> = {
  stock: 'stock',
  fpc: 'FPC',
  hiku: "Hiku's rule",
  [`${DEFAULT_POLICY}+whiskrank-prepare`]: '**WhiskRank, preparing**',
};

/** The README's first table. It is read from the results page, since the two pages must agree. */
export function pairedHeadlineTable(resultsPage: string): string {
  const rows = STEADY_CASES.flatMap((memory) =>
    readTable(resultsPage, `pairs-${memory}`).map((row, index) => [
      index === 0 ? memory : '',
      labelOf(row),
      cellOf(row, 'Cold starts (in each run)').split(' ')[0]!,
      cellOf(row, 'Added delay'),
      changeIn(row, 'Against stock'),
      changeIn(row, 'Against FPC'),
    ]),
  );
  return table(
    ['Memory', 'Scheduler', 'Cold starts', 'Added delay', 'Against stock', 'Against FPC'],
    rows,
  );
}

function labelOf(row: Row): string {
  return LABELS[nameIn(row, 'Policy')] ?? cellOf(row, 'Policy');
}

function changeIn(row: Row, column: string): string {
  const change = parseChange(cellOf(row, column));
  return change ? formatChange(change) : '';
}
