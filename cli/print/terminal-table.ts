import Table from 'cli-table3';
import { printable } from '../../lib/printable';
import type { TextTable } from '../../evaluation/tables';

const LONG_CELL = 40;

/** A policy with many settings gets a line for each. */
function cellOf(text: string): string {
  const cell = printable(text);
  return cell.length > LONG_CELL ? cell.replace(/:(?=[\w-]+=)/g, '\n:') : cell;
}

export function terminalTable({ head, rows }: TextTable): string {
  const table = new Table({
    head: head.map(cellOf),
    colAligns: head.map((_, column) => (column === 0 ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  for (const row of rows) table.push(row.map(cellOf));
  return table.toString();
}
