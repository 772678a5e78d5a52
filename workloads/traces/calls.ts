import type { WindowSink } from '../window-pool';
import type { Notify } from './layout';
import { cellError, dataRows, quoted, rowError, type Row, type Table } from './table';

const MAX_CALLS = 10_000_000;
const MAX_FUNCTIONS = 100_000;
const MAX_ID_CHARACTERS = 1000;

export interface FunctionCalls {
  /** Its scopes and its name. */
  readonly id: string;
  /** Functions of different apps may have the same name. */
  readonly name: string;
  /** From the file's first call, in the order of its rows. */
  readonly startMinutes: readonly number[];
  /** For each further column that was read, its values in the order of `startMinutes`. */
  readonly values: number[][];
}

export interface CallStarts {
  readonly functions: readonly FunctionCalls[];
  /** Up to the end of the minute in which the last call starts. */
  readonly fileMinutes: number;
  /** When the first call began, on the file's own clock. */
  readonly originMinutes: number;
}

export interface CallReading {
  /** Together they tell functions apart. The function's own name is the last. */
  readonly idColumns: readonly number[];
  /** In any unit, of which a minute has `perMinute`. */
  startOf(row: Row): number;
  readonly perMinute: number;
  valuesOf?(row: Row): number[];
}

/** Rows come in any order, so every call's start time is held until the file ends. */
export async function readCallStarts(
  table: Table,
  { idColumns, startOf, perMinute, valuesOf }: CallReading,
  notify: Notify,
): Promise<CallStarts> {
  const byId = new Map<string, { name: string; starts: number[]; values: number[][] }>();
  let [first, last, calls] = [Infinity, -Infinity, 0];
  for await (const row of dataRows(table, idColumns, notify)) {
    const start = startOf(row);
    const parts = idOf(table, row, idColumns);
    const id = parts.join('\n');
    let own = byId.get(id);
    if (!own) byId.set(id, (own = { name: parts.at(-1)!, starts: [], values: [] }));
    own.starts.push(start);
    valuesOf?.(row).forEach((value, column) => (own.values[column] ??= []).push(value));
    first = Math.min(first, start);
    last = Math.max(last, start);
    if (++calls > MAX_CALLS || byId.size > MAX_FUNCTIONS) {
      const limit = `${MAX_CALLS} calls of ${MAX_FUNCTIONS} functions`;
      throw rowError(table, row, `a file may hold at most ${limit}; pass a part of it`);
    }
  }
  noteLikeIds(byId.keys(), notify);
  const functions = [...byId].map(([id, { name, starts, values }]) => {
    // In place, since a copy would double the memory that a large file takes.
    starts.forEach((start, call) => (starts[call] = (start - first) / perMinute));
    return { id, name, startMinutes: starts, values };
  });
  const fileMinutes = calls === 0 ? 0 : Math.floor((last - first) / perMinute) + 1;
  return { functions, fileMinutes, originMinutes: first / perMinute };
}

/**
 * Warns of names that differ only in letter case. They stay two functions, as in OpenWhisk, but one
 * may be a typing error.
 */
function noteLikeIds(ids: Iterable<string>, notify: Notify): void {
  const byLikeness = new Map<string, string>();
  for (const id of ids) {
    const likeness = id
      .normalize('NFKC')
      .toLowerCase()
      .replace(/^\/|[.\0]$/gm, '');
    const like = byLikeness.get(likeness);
    if (like === undefined) byLikeness.set(likeness, id);
    else {
      const [first, second] = [like, id].map((one) => quoted(one.replaceAll('\n', ' ')));
      notify(`${first} and ${second} are taken for two functions; if they are one, spell it alike`);
    }
  }
}

/** Only the name's cell must be filled, since an action need not be in a package. */
function idOf(table: Table, row: Row, idColumns: readonly number[]): string[] {
  return idColumns.map((column) => {
    const part = row.cells[column]?.trim() ?? '';
    if ((part || column !== idColumns.at(-1)) && part.length <= MAX_ID_CHARACTERS) return part;
    throw cellError(table, row, column, `an id of 1 to ${MAX_ID_CHARACTERS} characters`);
  });
}

/** Cuts each function's calls into consecutive windows, or repeats them to fill one. */
export function offerCalls({ functions, fileMinutes }: CallStarts, sink: WindowSink): void {
  const isShort = fileMinutes < sink.shape.minutes;
  if (isShort && functions.length > 0) sink.noteRepeated(fileMinutes);
  for (const { startMinutes } of functions) {
    const sorted = Float64Array.from(startMinutes).sort();
    if (isShort) offerRepeated(sorted, fileMinutes, sink);
    else offerWindows(sorted, fileMinutes, sink);
  }
}

/** Minutes left over at the end of the file make no window. */
function offerWindows(startMinutes: Float64Array, fileMinutes: number, sink: WindowSink): void {
  const { minutes } = sink.shape;
  for (let first = 0, next = 0; first < startMinutes.length; first = next) {
    const from = Math.floor(Math.floor(startMinutes[first]!) / minutes) * minutes;
    if (from + minutes > fileMinutes) return;
    while (next < startMinutes.length && startMinutes[next]! < from + minutes) next++;
    sink.offer(next - first, () =>
      timedWindow(
        startMinutes.subarray(first, next).map((start) => start - from),
        minutes,
      ),
    );
  }
}

function offerRepeated(startMinutes: Float64Array, fileMinutes: number, sink: WindowSink): void {
  const { minutes } = sink.shape;
  const { length } = startMinutes;
  const inLastPass = startMinutes.filter((start) => start < minutes % fileMinutes).length;
  const calls = Math.floor(minutes / fileMinutes) * length + inLastPass;
  const startOf = (call: number): number =>
    startMinutes[call % length]! + Math.floor(call / length) * fileMinutes;
  sink.offer(calls, () =>
    timedWindow(
      new Float64Array(calls).map((_, call) => startOf(call)),
      minutes,
    ),
  );
}

function timedWindow(
  startMinutes: Float64Array,
  minutes: number,
): { callsByMinute: Uint32Array; startMinutes: Float64Array } {
  const callsByMinute = new Uint32Array(minutes);
  for (const start of startMinutes) callsByMinute[Math.min(Math.floor(start), minutes - 1)]!++;
  return { callsByMinute, startMinutes };
}
