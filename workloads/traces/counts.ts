import type { WindowSink } from '../window-pool';
import { cellError, type Row, type Table } from './table';

/** Floats come as 7.0 or 7E+00. 1.000 may mean a thousand, so it is refused. */
const COUNT = /^\d+(?:[.,]00?|(?:[.,]\d+)?e\+?\d\d?)?$/i;
const MAX_COUNT = 2 ** 32 - 1;

/** A count in a row, or a column's number in a header. NaN if the cell holds none. */
export function wholeNumberIn(cell: string): number {
  const text = cell.trim();
  const number = COUNT.test(text) ? Number(text.replace(',', '.')) : NaN;
  return Number.isInteger(number) ? number : NaN;
}

export function countAt(table: Table, row: Row, column: number): number {
  const cell = row.cells[column] ?? '';
  // A fast path: most cells of a real trace are 0.
  if (cell === '0') return 0;
  const count = wholeNumberIn(cell);
  if (count <= MAX_COUNT) return count;
  throw cellError(table, row, column, 'a count of calls in plain digits, such as 0 or 1200');
}

/** Cuts one function's counts into consecutive windows, or repeats them to fill one. */
export function offerCounts(callsByMinute: Uint32Array, sink: WindowSink): void {
  const { minutes } = sink.shape;
  const { length } = callsByMinute;
  if (length < minutes) sink.noteRepeated(length);
  const series =
    length < minutes
      ? new Uint32Array(minutes).map((_, minute) => callsByMinute[minute % length]!)
      : callsByMinute;
  for (let end = minutes; end <= series.length; end += minutes) {
    const start = end - minutes;
    let calls = 0;
    for (let minute = start; minute < end; minute++) calls += series[minute]!;
    sink.offer(calls, () => ({ callsByMinute: series.slice(start, end) }));
  }
}
