import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { namesFunctions } from '../column-names';
import { countAt, wholeNumberIn } from '../counts';
import type { Notify, TraceLayout } from '../layout';
import {
  cellError,
  columnsNamed,
  dataRows,
  headerError,
  isFilled,
  rowError,
  titleOf,
  type Table,
} from '../table';

const ARRIVALS = 'requests_minute';
/** Every measure's files have the same header, so only the name of the folder tells them apart. */
const MEASURE =
  /(requests|instances)[_ -](minute|second)|(function|platform)[_ -]delay|(cpu|memory)[_ -](usage|limit)/i;
/** How the publisher, pandas, R and databases write a minute without calls. */
const NO_CALLS = /^(|nan|na|null)$/i;
const SECONDS_PER_MINUTE = 60;
/** Four bytes each. A day of Huawei's public cloud has 7.3 million. */
const MAX_COUNTS = 50_000_000;
/** Nearly two years. */
const MAX_MINUTES = 1_000_000;

interface Columns {
  readonly time: number;
  readonly functions: readonly number[];
}

interface Minute {
  readonly seconds: number;
  readonly line: number;
  readonly counts: Uint32Array;
}

/** A row for each minute, and a numbered column of call counts for each function. */
export const huawei2023: TraceLayout = {
  generality: 1,
  wantedColumns: 'day,time,0,1,... with a row for each minute (Huawei 2023)',
  subfolder: ARRIVALS,
  recognise(table) {
    const { names, header, path } = table;
    const time = names.indexOf('time');
    const numbers = header.cells.map((cell) => wholeNumberIn(cell.normalize('NFKC')));
    const functions = numbers.flatMap((number, column) => (number >= 0 ? [column] : []));
    if (time < 0 || functions.length === 0 || names.some(namesFunctions)) return undefined;
    const measure = measureOf(path);
    if (measure !== undefined && measure !== ARRIVALS) {
      const arrivalsAreIn = `the folder ${ARRIVALS} of Huawei's set, or a file of it`;
      return { kind: 'companion', measure, arrivalsAreIn };
    }
    if (names.lastIndexOf('time') !== time) {
      throw headerError(table, `column ${time + 1} has the same name as a later one`);
    }
    const others = names.flatMap((name, column) =>
      /^(|day|time)$/.test(name) || numbers[column]! >= 0 ? [] : [titleOf(table, column)],
    );
    return {
      kind: 'counts',
      read(notify) {
        if (measure === undefined) {
          notify(
            `${dirname(path)} is not named ${ARRIVALS}, and Huawei's other measures have the ` +
              'same header; its values are taken for calls',
          );
        }
        if (others.length > 0) notify(`left out columns with no number: ${others.join(', ')}`);
        return readColumns(table, { time, functions }, notify);
      },
    };
  },
};

/**
 * What the file measures, by its path. A symbolic link's target counts before the link, and a
 * file's name before its folder's.
 */
function measureOf(path: string): string | undefined {
  return [realpathSync(path), resolve(path)]
    .flatMap((full) => [basename(full), basename(dirname(full))])
    .map((name) => MEASURE.exec(name)?.[0].toLowerCase().replace(/[ -]/, '_'))
    .find((measure) => measure !== undefined);
}

async function* readColumns(
  table: Table,
  columns: Columns,
  notify: Notify,
): AsyncGenerator<Uint32Array> {
  const minutes = await readMinutes(table, columns, notify);
  if (minutes.length === 0) return;
  for (const index of columns.functions.keys()) {
    yield new Uint32Array(minutes.length).map((_, minute) => minutes[minute]!.counts[index]!);
  }
}

/** In order of time. Rows come in any order, so all are held until the file ends. */
async function readMinutes(
  table: Table,
  { time, functions }: Columns,
  notify: Notify,
): Promise<Minute[]> {
  const maxMinutes = Math.min(MAX_MINUTES, Math.floor(MAX_COUNTS / functions.length));
  const minutes: Minute[] = [];
  // An untitled column before the time is an index, as pandas writes it.
  const untitled = columnsNamed(table, /^$/).filter((column) => column > time);
  for await (const row of dataRows(table, [], notify)) {
    if (minutes.length === maxMinutes) {
      const limit = `${maxMinutes} minutes of ${functions.length} functions`;
      throw rowError(table, row, `a file may hold at most ${limit}; split it into days`);
    }
    const seconds = wholeNumberIn(row.cells[time] ?? '');
    if (Number.isNaN(seconds)) {
      throw cellError(table, row, time, "the minute's start in whole seconds, such as 60");
    }
    const stray = untitled.find((column) => isFilled(row.cells[column] ?? ''));
    if (stray !== undefined) {
      throw rowError(table, row, `column ${stray + 1} has a value but no number in the header`);
    }
    const counts = new Uint32Array(functions.length);
    functions.forEach((column, index) => {
      if (NO_CALLS.test(row.cells[column]?.trim() ?? '')) return;
      counts[index] = countAt(table, row, column);
    });
    minutes.push({ seconds, line: row.line, counts });
  }
  minutes.sort((a, b) => a.seconds - b.seconds);
  minutes.forEach(({ seconds, line }, index) => {
    const before = minutes[index - 1];
    if (!before || seconds === before.seconds + SECONDS_PER_MINUTE) return;
    throw rowError(
      table,
      { line },
      `the time ${seconds} follows ${before.seconds} on line ${before.line}, but there must be ` +
        `one row for every ${SECONDS_PER_MINUTE} seconds, with no gaps`,
    );
  });
  return minutes;
}
