import { InputError } from '../../core/input-error';
import type { WindowSink } from '../window-pool';
import type { CallsLayout } from './layout';
import { cellError, dataRows, type Row, type TraceFile } from './trace-file';

const MAX_CALLS = 10_000_000;
const MAX_FUNCTIONS = 100_000;
const MAX_ID_CHARACTERS = 1000;
/** Past any date in seconds, but short of today's in milliseconds. */
const MAX_SECONDS = 1e11;
const SECONDS = /^\+?(?:\d+([.,])?\d*|([.,])\d+)(?:e[+-]?\d+)?$/i;

/** Rows come in any order, so every call's start time is held until the file ends. */
export async function readCalls(file: TraceFile<CallsLayout>, sink: WindowSink): Promise<void> {
  const { startSecondsByFunction, firstSeconds, lastSeconds } = await readStarts(file);
  if (startSecondsByFunction.size === 0) return;
  const fileMinutes = Math.floor((lastSeconds - firstSeconds) / 60) + 1;
  const isShort = fileMinutes < sink.shape.minutes;
  if (isShort) sink.noteRepeated(fileMinutes);
  for (const startSeconds of startSecondsByFunction.values()) {
    const starts = Float64Array.from(startSeconds, (start) => (start - firstSeconds) / 60).sort();
    if (isShort) offerRepeated(starts, fileMinutes, sink);
    else offerWindows(starts, fileMinutes, sink);
  }
}

interface Starts {
  /** By the cells of its id, a line each; the function's own name is the last. */
  readonly startSecondsByFunction: Map<string, number[]>;
  readonly firstSeconds: number;
  readonly lastSeconds: number;
}

export async function readStarts(file: TraceFile<CallsLayout>): Promise<Starts> {
  const secondsAt = secondsReader(file);
  const startSecondsByFunction = new Map<string, number[]>();
  let [firstSeconds, lastSeconds, calls] = [Infinity, -Infinity, 0];
  for await (const row of dataRows(file)) {
    const { endColumn, durationColumn } = file.layout;
    const start = secondsAt(row, endColumn) - secondsAt(row, durationColumn);
    const id = idOf(file, row);
    const starts = startSecondsByFunction.get(id);
    if (starts) starts.push(start);
    else startSecondsByFunction.set(id, [start]);
    firstSeconds = Math.min(firstSeconds, start);
    lastSeconds = Math.max(lastSeconds, start);
    if (++calls > MAX_CALLS || startSecondsByFunction.size > MAX_FUNCTIONS) {
      throw new InputError(
        `${file.path}, line ${row.line}: a file may hold at most ${MAX_CALLS} calls of ` +
          `${MAX_FUNCTIONS} functions; pass a part of it`,
      );
    }
  }
  return { startSecondsByFunction, firstSeconds, lastSeconds };
}

function idOf(file: TraceFile<CallsLayout>, row: Row): string {
  const parts = file.layout.idColumns.map((column) => {
    const part = row.cells[column]?.trim();
    if (part && part.length <= MAX_ID_CHARACTERS) return part;
    throw cellError(file, row, column, `an id of 1 to ${MAX_ID_CHARACTERS} characters`);
  });
  return parts.join('\n');
}

/** Takes a decimal point or a decimal comma, but not both: one would then mark thousands. */
function secondsReader(file: TraceFile): (row: Row, column: number) => number {
  let fileMark: string | undefined;
  return (row, column) => {
    const cell = row.cells[column]?.trim() ?? '';
    const match = SECONDS.exec(cell);
    const seconds = Number(cell.replace(',', '.'));
    if (!match || seconds > MAX_SECONDS) {
      throw cellError(file, row, column, 'seconds as a plain number, such as 1234.5');
    }
    const mark = match[1] ?? match[2];
    fileMark ??= mark;
    if (mark && mark !== fileMark) {
      const expected = `"${fileMark}" as the decimal mark, as above, and no thousands separator`;
      throw cellError(file, row, column, expected);
    }
    return seconds;
  };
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
