import Table from 'cli-table3';
import { printable } from '../core/printable';
import type { TextTable } from './tables';

export function terminalTable({ head, rows }: TextTable): string {
  const table = new Table({
    head: head.map(printable),
    colAligns: head.map((_, column) => (column === 0 ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  for (const row of rows) table.push(row.map(printable));
  return table.toString();
}
