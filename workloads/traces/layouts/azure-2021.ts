import { readCallStarts } from '../calls';
import { DecimalReader } from '../decimals';
import { RUN_TIMES, type TraceLayout } from '../layout';
import { cellError, headerError, type Row } from '../table';

const ID_NAMES = ['app', 'func', 'function', 'hashapp', 'hashfunction'];
/** Larger than any Unix time in seconds, but smaller than today's in milliseconds. */
const MAX_SECONDS = 1e11;

/** A row for each call, with its end and its duration in seconds. */
export const azure2021: TraceLayout = {
  generality: 3,
  wantedColumns: 'app,func,end_timestamp,duration (Azure 2021)',
  recognise(table) {
    const { names } = table;
    const idColumns = ID_NAMES.map((name) => names.indexOf(name)).filter((column) => column >= 0);
    const [end, duration] = [names.indexOf('endtimestamp'), names.indexOf('duration')];
    if (idColumns.length === 0 || end < 0 || duration < 0) return undefined;
    for (const column of [end, duration]) {
      if (names.lastIndexOf(names[column]!) !== column) {
        throw headerError(table, `column ${column + 1} has the same name as a later one`);
      }
    }
    return {
      kind: 'calls',
      async read(notify, wanted = []) {
        const decimals = new DecimalReader(table);
        const secondsAt = (row: Row, column: number): number => {
          const seconds = decimals.at(row, column);
          if (seconds <= MAX_SECONDS) return seconds;
          throw cellError(table, row, column, 'seconds as a plain number, such as 1234.5');
        };
        const startOf = (row: Row): number => secondsAt(row, end) - secondsAt(row, duration);
        const columns = wanted === RUN_TIMES ? [] : wanted;
        const further = columns.map((name) => names.indexOf(name.replaceAll('_', '')));
        const numberAt = (row: Row, column: number): number => {
          const value = decimals.at(row, column);
          if (value <= MAX_SECONDS) return value;
          throw cellError(table, row, column, 'a plain number that is not negative');
        };
        const furtherOf = (row: Row): number[] =>
          wanted === RUN_TIMES
            ? [1000 * secondsAt(row, duration)]
            : further.map((column) => numberAt(row, column));
        const valuesOf = further.includes(-1) ? undefined : furtherOf;
        const reading = { idColumns, startOf, perMinute: 60, valuesOf };
        const starts = await readCallStarts(table, reading, notify);
        decimals.refuseDoubtfulMark();
        return starts;
      },
    };
  },
};
