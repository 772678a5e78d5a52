import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { namesFunctions } from '../column-names';
import { countAt, wholeNumberIn } from '../counts';
import { DecimalReader } from '../decimals';
import type { CountedFunction, DescribedFunction, Notify, TraceLayout, Traits } from '../layout';
import {
  cellError,
  columnsNamed,
  dataRows,
  headerError,
  isFilled,
  rowError,
  titleOf,
  type Row,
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
  /** The function's number for each column. */
  readonly numbers: readonly number[];
}

interface Minute<Values> {
  readonly seconds: number;
  readonly line: number;
  readonly values: Values;
}

type TraitsOf = (values: Float32Array, firstMinute: number) => Traits;

/** The measures that describe a function to a scenario. */
const TRAITS: Readonly<Record<string, TraitsOf | undefined>> = {
  function_delay: (values, firstMinute) => ({ runMsByMinute: { firstMinute, values } }),
  memory_limit: (values) => ({
    podMemoryMb:
      values.reduce((most, limitMb) => (limitMb > most ? limitMb : most), 0) || undefined,
  }),
};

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
    const columns = { time, functions, numbers };
    const measure = measureOf(path);
    if (measure !== undefined && measure !== ARRIVALS) {
      const arrivalsAreIn = `the folder ${ARRIVALS} of Huawei's set, or a file of it`;
      const traitsOf = TRAITS[measure];
      const read = traitsOf && ((notify: Notify) => readTraits(table, columns, traitsOf, notify));
      return { kind: 'companion', measure, arrivalsAreIn, read };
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
        return readCounts(table, columns, notify);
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

function isBlank({ cells }: Row, column: number): boolean {
  return NO_CALLS.test(cells[column]?.trim() ?? '');
}

async function* readCounts(
  table: Table,
  columns: Columns,
  notify: Notify,
): AsyncGenerator<CountedFunction> {
  const { functions, numbers } = columns;
  const countsOf = (row: Row): Uint32Array =>
    new Uint32Array(functions).map((column) =>
      isBlank(row, column) ? 0 : countAt(table, row, column),
    );
  const minutes = await readMinutes(table, columns, countsOf, notify);
  if (minutes.length === 0) return;
  for (const [index, column] of functions.entries()) {
    yield {
      id: { name: String(numbers[column]) },
      firstMinute: firstMinuteOf(minutes),
      callsByMinute: new Uint32Array(minutes.length).map((_, at) => minutes[at]!.values[index]!),
    };
  }
}

async function* readTraits(
  table: Table,
  columns: Columns,
  traitsOf: TraitsOf,
  notify: Notify,
): AsyncGenerator<DescribedFunction> {
  const { functions, numbers } = columns;
  const decimals = new DecimalReader(table);
  const valuesOf = (row: Row): Float32Array =>
    new Float32Array(functions).map((column) => {
      const value = decimals.at(row, column);
      if (Number.isFinite(value) || isBlank(row, column)) return value;
      throw cellError(table, row, column, 'a plain number, such as 1234.5');
    });
  const minutes = await readMinutes(table, columns, valuesOf, notify);
  decimals.refuseDoubtfulMark();
  if (minutes.length === 0) return;
  for (const [index, column] of functions.entries()) {
    yield {
      id: { name: String(numbers[column]) },
      traits: () =>
        traitsOf(
          Float32Array.from(minutes, ({ values }) => values[index]!),
          firstMinuteOf(minutes),
        ),
    };
  }
}

function firstMinuteOf(minutes: readonly Minute<unknown>[]): number {
  return Math.floor(minutes[0]!.seconds / SECONDS_PER_MINUTE);
}

/** In order of time. Rows come in any order, so all are held until the file ends. */
async function readMinutes<Values>(
  table: Table,
  { time, functions }: Columns,
  valuesOf: (row: Row) => Values,
  notify: Notify,
): Promise<Minute<Values>[]> {
  const maxMinutes = Math.min(MAX_MINUTES, Math.floor(MAX_COUNTS / functions.length));
  const minutes: Minute<Values>[] = [];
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
    minutes.push({ seconds, line: row.line, values: valuesOf(row) });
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
