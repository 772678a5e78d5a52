import type { WindowPool } from '../window-pool';
import type { CountsLayout } from './layout';
import { cellError, dataRows, type Row, type TraceFile } from './trace-file';

/** Tools that hold counts as floats write 7.0. 1.000 may mean a thousand, so it is refused. */
const COUNT = /^\s*(\d{1,9})(?:[.,]00?)?\s*$/;

/** Cuts each row into consecutive windows. One row is in memory at a time. */
export async function readCounts(file: TraceFile<CountsLayout>, pool: WindowPool): Promise<void> {
  const fileMinutes = file.layout.minuteColumns.length;
  const windowMinutes = pool.shape.minutes;
  if (fileMinutes < windowMinutes) pool.noteRepeated(fileMinutes);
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
      pool.offer(calls, () => ({ callsByMinute: series.slice(start, end) }));
    }
  }
}

function countAt(file: TraceFile, row: Row, column: number): number {
  const cell = row.cells[column] ?? '';
  // Most cells of a real trace are this one.
  if (cell === '0') return 0;
  const digits = COUNT.exec(cell)?.[1];
  if (digits === undefined) {
    throw cellError(file, row, column, 'a count of calls in plain digits, such as 0 or 1200');
  }
  return Number(digits);
}
