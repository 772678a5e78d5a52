import { midnightMsOf, splitDateAndTime, type DayOrder } from './dates';
import type { DecimalReader } from './decimals';
import { cellError, dataRows, type Row, type Table } from './table';

const MS_PER_UNIT = { s: 1000, ms: 1, us: 1e-3, ns: 1e-6, min: 60_000 };
/** The years 2000 to 2100. A Unix time within them shows its unit by its size. */
const UNIX_MS = { min: Date.UTC(2000, 0), max: Date.UTC(2100, 0) };
const UNIX_UNITS: readonly Unit[] = ['s', 'ms', 'us', 'ns'];
/** The same years in a spreadsheet, which counts days from 1900. */
const SPREADSHEET_DAYS = { min: 36_526, max: 73_051 };
const EXPONENT = /(?:[.,](\d*))?e\+?(\d+)$/i;
const A_TIME = 'a date with its time of day, such as 2025-01-31 09:00:01, or a number';

export type Unit = keyof typeof MS_PER_UNIT;

export interface TimeColumn {
  readonly column: number;
  /** What the header says of its numbers. */
  readonly unit?: Unit;
  /** For numbers that neither the header nor their size gives a unit. */
  readonly likelyUnit?: Unit;
  /** A column that has the date, where this one has only the time of day. */
  readonly dateColumn?: number;
}

/**
 * Rounds to the microsecond, so that a time gives the same number whichever unit it was written in.
 */
export function toMs(amount: number, unit: Unit): number {
  return Math.round(amount * MS_PER_UNIT[unit] * 1000) / 1000;
}

/** Gives a function that reads a row's time in milliseconds. All must be of the first one's form. */
export async function openTimeColumn(
  table: Table,
  time: TimeColumn,
  decimals: DecimalReader,
): Promise<(row: Row) => number> {
  const { column } = time;
  const order = await dayOrderOf(table, time);
  let firstForm: string | undefined;
  let last = { date: '', midnightMs: NaN };
  const checked = (row: Row, form: string, ms: number): number => {
    if (form !== (firstForm ??= form))
      throw cellError(table, row, column, `${firstForm}, as above`);
    return ms;
  };
  return (row) => {
    const amount = decimals.at(row, column);
    if (!Number.isNaN(amount)) {
      const ms = msOfNumber(table, row, time, amount);
      return checked(row, isUnixMs(ms) ? 'a Unix time' : "a time from the trace's start", ms);
    }
    const written = splitDateAndTime(textAt(row, time));
    if (!written) throw cellError(table, row, column, A_TIME);
    const { date, timeMs, hasZone } = written;
    if (date !== last.date) last = { date, midnightMs: midnightMsOf(date, order) };
    if (Number.isNaN(last.midnightMs))
      throw cellError(table, row, time.dateColumn ?? column, A_TIME);
    return checked(row, `a date ${hasZone ? 'with' : 'without'} a zone`, last.midnightMs + timeMs);
  };
}

function isUnixMs(ms: number): boolean {
  return ms >= UNIX_MS.min && ms < UNIX_MS.max;
}

function msOfNumber(table: Table, row: Row, time: TimeColumn, amount: number): number {
  const { column } = time;
  const unit =
    time.unit ?? UNIX_UNITS.find((one) => isUnixMs(toMs(amount, one))) ?? time.likelyUnit;
  if (!unit) {
    const title = table.header.cells[column]!.trim();
    const renaming = `a unit in the column's name (${title}_s or ${title}_ms)`;
    const mayBeDays = amount >= SPREADSHEET_DAYS.min && amount < SPREADSHEET_DAYS.max;
    const date = mayBeDays ? "a date (format a spreadsheet's day numbers as dates)" : 'a date';
    throw cellError(table, row, column, `${date}, a Unix time, or ${renaming}`);
  }
  const ms = toMs(amount, unit);
  if (ms >= UNIX_MS.max) throw cellError(table, row, column, `a time in ${unit}, as its name says`);
  // A spreadsheet saves a long number as 1.73607E+12, which has lost the hours.
  const [, fraction = '', exponent] = EXPONENT.exec(row.cells[column]!.trim()) ?? [];
  if (exponent && isUnixMs(ms) && toMs(10 ** (Number(exponent) - fraction.length), unit) > 1000) {
    throw cellError(table, row, column, 'a Unix time with all its digits');
  }
  return ms;
}

function textAt({ cells }: Row, { column, dateColumn }: TimeColumn): string {
  const text = cells[column]?.trim() ?? '';
  const isTimeOfDay = dateColumn !== undefined && /^\d\d?:/.test(text);
  return isTimeOfDay ? `${cells[dateColumn]?.trim()} ${text}` : text;
}

/** Reads on until a date makes sense in only one order, which for most files is the first row's. */
async function dayOrderOf(table: Table, time: TimeColumn): Promise<DayOrder> {
  let firstMs: number | undefined;
  let lastDate: string | undefined;
  let doubtful: Row | undefined;
  for await (const row of dataRows(table, [], () => {})) {
    const date = splitDateAndTime(textAt(row, time))?.date;
    if (date === undefined) break;
    if (date === lastDate) continue;
    lastDate = date;
    const dayFirstMs = midnightMsOf(date, 'day-first');
    if (Number.isNaN(dayFirstMs)) return 'month-first';
    if (!/^\d\d?[/-]\d/.test(date) || Number.isNaN(midnightMsOf(date, 'month-first'))) {
      return 'day-first';
    }
    if (dayFirstMs !== (firstMs ??= dayFirstMs)) doubtful ??= row;
  }
  // If all calls are on one day, the order of day and month does not change the time between them.
  if (!doubtful) return 'day-first';
  const expected = 'the year first, as in 2025-01-31, since no date tells the day from the month';
  throw cellError(table, doubtful, time.dateColumn ?? time.column, expected);
}
