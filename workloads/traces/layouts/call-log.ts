import { readCallStarts, type CallStarts } from '../calls';
import { FUNCTION_COLUMNS, SCOPE_COLUMN } from '../column-names';
import { wholeNumberIn } from '../counts';
import { DecimalReader } from '../decimals';
import { RUN_TIMES, type Notify, type TraceLayout } from '../layout';
import {
  cellError,
  columnsNamed,
  headerError,
  isFilled,
  titleOf,
  type Row,
  type Table,
} from '../table';
import { openTimeColumn, toMs, type TimeColumn, type Unit } from '../time-column';

const MS_PER_MINUTE = 60_000;
const UNIT_WORDS: Record<Unit, string> = {
  s: 's|secs?|seconds?',
  ms: 'ms|msecs?|millis|milliseconds?',
  us: 'us|μs|micros|microseconds?',
  ns: 'ns|nanos|nanoseconds?',
  min: 'mins?|minutes?',
};
const UNIT = `(?:in)?(?:${Object.entries(UNIT_WORDS)
  .map(([unit, words]) => `(?<${unit}>${words})`)
  .join('|')})`;
const WHEN = '(?:timestamp|datetime|time|date|ts|at|on)';
const CLOCK = '(?:utc|unix|epoch|iso)?';

function timeName(stems: string): RegExp {
  return new RegExp(`^${CLOCK}(?:${stems})${CLOCK}(?:${UNIT})?$`);
}

const ARRIVAL = timeName(`(?:arrival|arrived?)${WHEN}?`);
const START = timeName(
  `(?:invoked?|called|submit|submitted|received|requested|created|start|started|begin)${WHEN}?|` +
    `(?:invocation|call|request|event|creation|submission)${WHEN}|` +
    'timestamp|datetime|time|ts|t|epoch|when|offset',
);
const END = timeName(`(?:end|ended|finish|finished|completed|completion)${WHEN}?`);
const DURATION = timeName('duration|elapsed|latency|runtime|(?:execution|exec)time');
/**
 * The final "s" of names such as "timestamps" and "times" makes a plural, and does not stand for
 * seconds.
 */
const PLURAL = /(timestamp|time|date|start|end|arrival|duration|offset)s\W*$/i;
const COUNT =
  /^(n|num|total)?(count|calls|invocations|requests|hits)$|^(call|invocation|request|sample)s?count$|^(value|sum|total|n)$/;

interface Columns {
  /** The function's own name is the last. */
  readonly ids: readonly number[];
  readonly time: TimeColumn;
  /** If there is a column of durations, `time` is the call's end. */
  readonly duration?: { readonly column: number; readonly unit: Unit };
  readonly counts: readonly number[];
}

/** Any table with a row for each call, a column that names its function and one with its time. */
export const callLog: TraceLayout = {
  generality: 4,
  wantedColumns:
    'a row for each call, with a name (function, action, name) and a time (timestamp, time_ms, start)',
  recognise(table) {
    const named = FUNCTION_COLUMNS.map((pattern) => columnsNamed(table, pattern));
    const [name, twin] = named.find(({ length }) => length > 0) ?? [];
    if (name === undefined) return undefined;
    const times = startColumnsOf(table) ?? endColumnsOf(table);
    if (!times) return undefined;
    if (twin !== undefined) throw rivalsError(table, [name, twin], 'name', 'function_name');
    const scopes = columnsNamed(table, SCOPE_COLUMN).filter((column) => column !== name);
    const columns = { ...times, ids: [...scopes, name], counts: columnsNamed(table, COUNT) };
    return {
      kind: 'calls',
      read: (notify, further) => readCalls(table, columns, notify, further === RUN_TIMES),
    };
  },
};

function startColumnsOf(table: Table): Pick<Columns, 'time'> | undefined {
  const dates = columnsNamed(table, /^date$/);
  const [column, rival] =
    [columnsNamed(table, ARRIVAL), columnsNamed(table, START)].find(({ length }) => length > 0) ??
    (columnsNamed(table, END).length > 0 ? [] : dates);
  if (column === undefined) return undefined;
  if (rival !== undefined) throw rivalsError(table, [column, rival], 'time', 'arrival');
  const unit = unitOf(table, column, ARRIVAL) ?? unitOf(table, column, START);
  return { time: { column, unit, dateColumn: dates[0] } };
}

function endColumnsOf(table: Table): Pick<Columns, 'time' | 'duration'> | undefined {
  const [end, rivalEnd] = columnsNamed(table, END);
  if (end === undefined) return undefined;
  const [duration, rival] = columnsNamed(table, DURATION);
  if (rivalEnd !== undefined) throw rivalsError(table, [end, rivalEnd], 'end');
  if (duration === undefined) {
    throw headerError(
      table,
      `no column "duration" to take from ${titleOf(table, end)}; add duration_s or duration_ms, ` +
        "or a column with each call's start",
    );
  }
  if (rival !== undefined) throw rivalsError(table, [duration, rival], 'duration');
  const unit = unitOf(table, duration, DURATION);
  if (!unit) {
    const title = titleOf(table, duration);
    throw headerError(table, `${title} has no unit; call it duration_s or duration_ms`);
  }
  const [dateColumn] = columnsNamed(table, /^date$/);
  return {
    time: { column: end, unit: unitOf(table, end, END), dateColumn, likelyUnit: unit },
    duration: { column: duration, unit },
  };
}

function unitOf({ names, header }: Table, column: number, pattern: RegExp): Unit | undefined {
  if (PLURAL.test(header.cells[column]!) && !/[a-z]S$/.test(header.cells[column]!))
    return undefined;
  const units = pattern.exec(names[column]!)?.groups ?? {};
  return (Object.keys(units) as Unit[]).find((unit) => units[unit] !== undefined);
}

function rivalsError(table: Table, columns: number[], role: string, sureName?: string): Error {
  const titles = columns.map((column) => titleOf(table, column)).join(' or ');
  const renaming = sureName ? `call the right one "${sureName}", or ` : '';
  return headerError(table, `a call's ${role} may be ${titles}; ${renaming}remove the other`);
}

async function readCalls(
  table: Table,
  columns: Columns,
  notify: Notify,
  wantsRunTimes: boolean,
): Promise<CallStarts> {
  const { ids, time, duration, counts } = columns;
  const decimals = new DecimalReader(table);
  const timeMsOf = await openTimeColumn(table, time, decimals);
  const startOf = (row: Row): number => {
    for (const column of counts) {
      if (wholeNumberIn(row.cells[column] ?? '') === 1) continue;
      throw cellError(table, row, column, '1, since a row with a name and a time is one call');
    }
    if (!duration) return timeMsOf(row);
    const durationMs = toMs(decimals.at(row, duration.column), duration.unit);
    if (Number.isFinite(durationMs)) return timeMsOf(row) - durationMs;
    throw cellError(table, row, duration.column, 'a plain number, such as 1234.5');
  };
  if (table.names.filter((name) => name !== '').length > 2) {
    const less = duration ? ` less ${titleOf(table, duration.column)}` : '';
    const [name, at] = [titleOf(table, ids.at(-1)!), titleOf(table, time.column)];
    notify(`each row is taken for a call of ${name} that arrived at ${at}${less}`);
  }
  const valuesOf = wantsRunTimes ? runTimeReader(table, decimals, notify) : undefined;
  const reading = { idColumns: ids, startOf, perMinute: MS_PER_MINUTE, valuesOf };
  const starts = await readCallStarts(table, reading, notify);
  decimals.refuseDoubtfulMark();
  return starts;
}

/** Undefined unless exactly one column holds durations, and its name gives their unit. */
function runTimeReader(
  table: Table,
  decimals: DecimalReader,
  notify: Notify,
): ((row: Row) => number[]) | undefined {
  const [column, rival] = columnsNamed(table, DURATION);
  if (column === undefined) return undefined;
  const unit = unitOf(table, column, DURATION);
  if (!unit || rival !== undefined) {
    notify(
      "to play the log's own run times, give it one column of them, named duration_s or duration_ms",
    );
    return undefined;
  }
  notify(
    `${titleOf(table, column)} is taken for each call's own run time, with no wait or start-up`,
  );
  return (row) => {
    const runMs = toMs(decimals.at(row, column), unit);
    if (Number.isFinite(runMs) || !isFilled(row.cells[column] ?? '')) return [runMs];
    throw cellError(table, row, column, 'a plain number, such as 1234.5');
  };
}
