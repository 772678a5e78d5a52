import Table from 'cli-table3';
import { splitColumns, type TextTable } from '../../evaluation/tables';
import { printable } from '../../lib/printable';

const LONG_CELL = 40;
const MAX_WIDTH = 100;

/** A policy with many settings gets a line for each. */
function cellOf(text: string): string {
  const cell = printable(text);
  return cell.length > LONG_CELL ? cell.replace(/:(?=[\w-]+=)/g, '\n:') : cell;
}

/** A table with `keyColumns` goes on below when it is too wide. */
export function terminalTable(table: TextTable): string {
  const fits = (part: TextTable): boolean => draw(part).indexOf('\n') <= MAX_WIDTH;
  return splitColumns(table, fits).map(draw).join('\n');
}

export function wrapped(text: string): string {
  return printable(text)
    .replace(new RegExp(`(.{1,${MAX_WIDTH}})(?: (?!%)|$)`, 'g'), '$1\n')
    .trimEnd();
}

function draw({ head, rows }: TextTable): string {
  const table = new Table({
    head: head.map(cellOf),
    colAligns: head.map((_, column) => (column === 0 ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  for (const row of rows) table.push(row.map(cellOf));
  return table.toString();
}
