import type { WindowSink } from '../window-pool';
import type { CountsLayout } from './layout';
import { cellError, dataRows, type Row, type TraceFile } from './trace-file';

/** Floats come as 7.0 or 7E+00. 1.000 may mean a thousand, so it is refused. */
const COUNT = /^\s*\d+(?:[.,]00?|(?:[.,]\d+)?e\+?\d\d?)?\s*$/i;
const MAX_COUNT = 2 ** 32 - 1;

/** Cuts each row into consecutive windows. One row is in memory at a time. */
export async function readCounts(file: TraceFile<CountsLayout>, sink: WindowSink): Promise<void> {
  const fileMinutes = file.layout.minuteColumns.length;
  const windowMinutes = sink.shape.minutes;
  if (fileMinutes < windowMinutes) sink.noteRepeated(fileMinutes);
  const series = new Uint32Array(Math.max(fileMinutes, windowMinutes));
  for await (const row of dataRows(file)) {
    for (let minute = 0; minute < series.length; minute++) {
      series[minute] =
        minute < fileMinutes
          ? countAt(file, row, file.layout.minuteColumns[minute]!)
          : series[minute - fileMinutes]!;
    }
    for (let end = windowMinutes; end <= series.length; end += windowMinutes) {
      const start = end - windowMinutes;
      let calls = 0;
      for (let minute = start; minute < end; minute++) calls += series[minute]!;
      sink.offer(calls, () => ({ callsByMinute: series.slice(start, end) }));
    }
  }
}

function countAt(file: TraceFile, row: Row, column: number): number {
  const cell = row.cells[column] ?? '';
  // Most cells of a real trace are this one.
  if (cell === '0') return 0;
  const count = COUNT.test(cell) ? Number(cell.replace(',', '.')) : NaN;
  if (!Number.isInteger(count) || count > MAX_COUNT) {
    throw cellError(file, row, column, 'a count of calls in plain digits, such as 0 or 1200');
  }
  return count;
}
