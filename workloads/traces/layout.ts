import { InputError } from '../../core/input-error';

/** Azure 2019: a row for each function, and a column of call counts for each minute. */
export interface CountsLayout {
  readonly kind: 'counts';
  /** In order of time. */
  readonly minuteColumns: readonly number[];
}

/** Azure 2021: a row for each call. */
export interface CallsLayout {
  readonly kind: 'calls';
  readonly idColumns: readonly number[];
  readonly endColumn: number;
  readonly durationColumn: number;
}

/** A file of the 2019 set that holds no arrivals. */
export interface CompanionLayout {
  readonly kind: 'companion';
  readonly contents: 'durations' | 'memory use';
}

export type Layout = CountsLayout | CallsLayout | CompanionLayout;

/** A spreadsheet may format the numbers of a header too, as 7.0 or 7.0E+00. */
const MINUTE_NAME = /^(?:minute[_ -]?)?(\d{1,7}(?:\.0+|(?:\.\d+)?e\+?\d\d?)?)(?:[_ -]?minute)?$/i;
const ID_NAMES = ['app', 'func', 'function', 'hashapp', 'hashfunction'];

/** Undefined for a line that is no header, such as a title. `place` names it in errors. */
export function recogniseLayout(cells: readonly string[], place: string): Layout | undefined {
  const names = cells.map((cell) => cell.toLowerCase().replace(/[\s_-]/g, ''));
  const counts = countsLayout(cells, place);
  if (counts) return counts;
  if (names.includes('averageallocatedmb')) return { kind: 'companion', contents: 'memory use' };
  if (['average', 'minimum', 'maximum'].every((name) => names.includes(name))) {
    return { kind: 'companion', contents: 'durations' };
  }
  return callsLayout(names, place);
}

function countsLayout(cells: readonly string[], place: string): CountsLayout | undefined {
  const minutes = cells
    .map((cell) => MINUTE_NAME.exec(cell.normalize('NFKC').trim()))
    .map((match, column) => ({ minute: Number(match?.[1]), column }))
    .filter(({ minute }) => Number.isInteger(minute))
    .sort((a, b) => a.minute - b.minute);
  if (minutes.length < 2) return undefined;
  minutes.forEach(({ minute }, index) => {
    const expected = minutes[0]!.minute + index;
    if (minute < expected) {
      throw new InputError(
        `${place}: minute ${minute} has two columns. If this line holds counts, ` +
          'add a header above it that numbers the minutes',
      );
    }
    if (minute > expected) {
      throw new InputError(`${place}: minute ${expected} has no column; minutes may have no gaps`);
    }
  });
  return { kind: 'counts', minuteColumns: minutes.map(({ column }) => column) };
}

function callsLayout(names: readonly string[], place: string): CallsLayout | undefined {
  const idColumns = ID_NAMES.map((name) => names.indexOf(name)).filter((column) => column >= 0);
  const endColumn = names.indexOf('endtimestamp');
  const durationColumn = names.indexOf('duration');
  const missing = [
    ...(idColumns.length === 0 ? ['func'] : []),
    ...(endColumn < 0 ? ['end_timestamp'] : []),
    ...(durationColumn < 0 ? ['duration'] : []),
  ];
  if (missing.length > 1) return undefined;
  if (missing.length === 1) {
    throw new InputError(
      `${place}: no column "${missing[0]}"; an Azure 2021 trace has app, func, end_timestamp ` +
        'and duration, in seconds',
    );
  }
  for (const column of [endColumn, durationColumn]) {
    if (names.lastIndexOf(names[column]!) !== column) {
      throw new InputError(`${place}: column ${column + 1} has the same name as a later one`);
    }
  }
  return { kind: 'calls', idColumns, endColumn, durationColumn };
}
