import { idReader, isTraitColumn, TraitReader } from '../azure-traits';
import { namesFunctions } from '../column-names';
import type { Companion, DescribedFunction, Notify, TraceLayout, Traits } from '../layout';
import { dataRows, headerError, titleOf, type Table } from '../table';
import { countsLessTotals } from '../totals';

/** A spreadsheet may format the numbers of a header too, as 7.0 or 7.0E+00. */
const MINUTE_NAME = /^(?:minute[_ -]?)?(\d{1,7}(?:\.0+|(?:\.\d+)?e\+?\d\d?)?)(?:[_ -]?minute)?$/i;
/**
 * A line with this many consecutive numbers is a header of minutes, since a function's counts would
 * not be so by chance. More are needed if they are out of order.
 */
const SURE_MINUTES = { inOrder: 5, inAnyOrder: 10 };
const TIME_COLUMN = /^(time(stamp)?(s|ms)?|datetime|ts|t|(second|minute|hour)s?)$/;
/** What pandas calls the columns of an index. */
const INDEX_COLUMN = /^(unnamed|level)\d+$/;
const NO_TITLE = /^(|nan|na|null|none)$/;

interface MinuteColumn {
  readonly minute: number;
  readonly column: number;
}

/** A row for each function, and a column of call counts for each minute. */
export const azure2019: TraceLayout = {
  generality: 2,
  wantedColumns: 'HashFunction,1,2,3,... with a column for each minute (Azure 2019)',
  recognise(table) {
    const minutes = minuteColumnsOf(table);
    if (!isHeader(table, minutes)) return companionOf(table);
    const counts = minutes.map(({ column }) => column);
    const counted = new Set(counts);
    const others = table.names.map((_, column) => column).filter((column) => !counted.has(column));
    const named = others.filter((column) => namesFunctions(table.names[column]!));
    if (named.length === 0) refuseTimeColumn(table, others);
    refuseGaps(table, minutes);
    refuseMisspeltMinute(table, minutes, others);
    const names = named.length > 0 || counted.has(0) ? named : [0];
    return {
      kind: 'counts',
      async *read(notify) {
        if (names !== named && table.names[0] && !isNamedAsHeader(table, minutes)) {
          notify(`the line that begins with ${titleOf(table, 0)} is taken for the header`);
        }
        const idOf = idReader(table, names[0]);
        let reader: TraitReader | undefined;
        for await (const counted of countsLessTotals(table, { names, counts }, notify)) {
          const traits = (): Traits => (reader ??= new TraitReader(table)).at(counted.row);
          yield { callsByMinute: counted.counts, id: idOf(counted.row), traits };
        }
        reader?.finish();
      },
    };
  },
};

/** In order of time. */
function minuteColumnsOf({ header }: Table): MinuteColumn[] {
  return header.cells
    .map((cell) => MINUTE_NAME.exec(cell.normalize('NFKC').trim()))
    .map((match, column) => ({ minute: Number(match?.[1]), column }))
    .filter(({ minute }) => Number.isInteger(minute))
    .sort((a, b) => a.minute - b.minute);
}

/**
 * Whether the line is the header. A row of counts also consists of numbers, so numbers alone do not
 * show that.
 */
function isHeader(table: Table, minutes: readonly MinuteColumn[]): boolean {
  const { names } = table;
  if (minutes.length < 2) return false;
  if (isNamedAsHeader(table, minutes)) return true;
  // A column's title has no digit, while an id such as f1 or a hash has.
  const [title = ''] = minutes.some(({ column }) => column === 0) ? [] : names;
  if (/\d/.test(title) && !INDEX_COLUMN.test(title)) return false;
  const steps = minutes.slice(1).map((next, index) => ({
    minutes: next.minute - minutes[index]!.minute,
    columns: next.column - minutes[index]!.column,
  }));
  const consecutive = 1 + steps.filter((step) => step.minutes === 1).length;
  if (steps.some((step) => step.minutes === 0)) return false;
  if (consecutive >= SURE_MINUTES.inAnyOrder) return true;
  if (steps.some((step) => step.columns < 0)) return false;
  const isBare = consecutive === names.filter((name) => name !== '').length;
  return isBare || consecutive >= SURE_MINUTES.inOrder;
}

function isNamedAsHeader({ names }: Table, minutes: readonly MinuteColumn[]): boolean {
  return (
    names.some((name) => namesFunctions(name) || name === 'id' || name === 'trigger') ||
    minutes.some(({ column }) => names[column]!.includes('minute'))
  );
}

function refuseTimeColumn(table: Table, others: readonly number[]): void {
  const column = others.find((other) => TIME_COLUMN.test(table.names[other]!));
  if (column === undefined) return;
  throw headerError(
    table,
    `with the column ${titleOf(table, column)}, the numbered columns may be functions or minutes. ` +
      'If a row is a minute, call that column "time" and give it in seconds; if a row is a ' +
      'function, add a column "function"',
  );
}

function refuseGaps(table: Table, minutes: readonly MinuteColumn[]): void {
  minutes.forEach(({ minute }, index) => {
    const expected = minutes[0]!.minute + index;
    if (minute < expected) {
      throw headerError(
        table,
        `minute ${minute} has two columns. If this line holds counts, ` +
          'add a header above it that numbers the minutes',
      );
    }
    if (minute > expected) {
      throw headerError(table, `minute ${expected} has no column; minutes may have no gaps`);
    }
  });
}

/** A first or last minute under another name leaves no gap, and would be dropped unnoticed. */
function refuseMisspeltMinute(
  table: Table,
  minutes: readonly MinuteColumn[],
  others: readonly number[],
): void {
  const [first, last] = [minutes[0]!, minutes.at(-1)!];
  const odd = others.find((column) => {
    const name = table.names[column]!;
    if (namesFunctions(name) || name === 'trigger' || INDEX_COLUMN.test(name)) return false;
    if (isTraitColumn(name)) return false;
    const isJustBefore = column === first.column - 1 && column > 0;
    if (isJustBefore && (first.minute === 2 || (first.minute > 2 && NO_TITLE.test(name))))
      return true;
    const cell = table.header.cells[column]!;
    const numbers = (cell.match(/\d+/g) ?? []).map(Number);
    return (
      /\d:\d\d/.test(cell) || numbers.some((n) => n === first.minute - 1 || n === last.minute + 1)
    );
  });
  if (odd === undefined) return;
  throw headerError(
    table,
    `column ${odd + 1}, ${titleOf(table, odd)}, may be a minute beside those from ${first.minute} ` +
      `to ${last.minute}. If it is, name it by its number alone; if not, remove it`,
  );
}

function companionOf(table: Table): Companion | undefined {
  const { names } = table;
  const has = (name: string): boolean => names.includes(name);
  const isDurations =
    has('average') &&
    (has('hashfunction') || has('percentileaverage50') || (has('minimum') && has('maximum')));
  const measure = has('averageallocatedmb') ? 'memory use' : isDurations && 'durations';
  const arrivalsAreIn =
    'the invocations file (invocations_per_function_md.anon.dNN.csv in the Azure 2019 set)';
  if (!measure) return undefined;
  return { kind: 'companion', measure, arrivalsAreIn, read: (notify) => readTraits(table, notify) };
}

async function* readTraits(table: Table, notify: Notify): AsyncGenerator<DescribedFunction> {
  const [idOf, reader] = [idReader(table, 0), new TraitReader(table)];
  for await (const row of dataRows(table, [], notify)) {
    yield { id: idOf(row), traits: () => reader.at(row) };
  }
  reader.finish();
}
