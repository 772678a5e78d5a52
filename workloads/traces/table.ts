import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { InputError } from '../../lib/input-error';
import { refuseUnreadable } from '../input-file';
import type { Notify } from './layout';

const MAX_ROW_BYTES = 2 ** 20;
const MAX_CELL_CHARACTERS_SHOWN = 40;
const TOTALS_LABEL = /^(grand )?(totals?|sum):?$/i;
/**
 * Recognises a second, different header in a file, whose minutes would otherwise be read as a
 * function's counts.
 */
const AZURE_TITLE = /^\s*hash(function|app|owner)\s*$/i;
/**
 * A comment starts with #. But #N/A, #REF! and the like are a spreadsheet's error values, and their
 * rows are data.
 */
const COMMENT = /^#(?!N\/A$|[A-Z/0]+[!?]$)/;

export interface Row {
  readonly cells: readonly string[];
  readonly line: number;
}

/** A CSV file, and the line that is taken for its header. */
export interface Table {
  readonly path: string;
  readonly separator: string;
  readonly header: Row;
  /** The header's cells in lower case, with nothing but their letters and digits. */
  readonly names: readonly string[];
}

export function tableOf(path: string, separator: string, header: Row): Table {
  const names = header.cells.map((cell) =>
    cell
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, ''),
  );
  return { path, separator, header, names };
}

/**
 * The rows below the header. It skips repeated headers, which come from concatenating files, and a
 * last row that is labelled as totals. `nameColumns` are the columns that tell functions apart.
 */
export async function* dataRows(
  table: Table,
  nameColumns: readonly number[],
  notify: Notify,
): AsyncGenerator<Row> {
  const { path, separator, header } = table;
  const width = header.cells.length;
  /**
   * A row with a label such as "sum". It is a row of totals if it turns out to be the last, and
   * otherwise a function of that name.
   */
  let labelled: { row: Row; label: string } | undefined;
  const functionLabels = new Set<string>();
  for await (const row of rowsOf(path, separator)) {
    const { cells, line } = row;
    if (line <= header.line) continue;
    const isHeader = header.cells.every((name, column) => name.trim() === cells[column]?.trim());
    if (!isHeader && isComment(row)) continue;
    if (labelled && isHeader) notify(totalsNotice(table, labelled.row));
    else if (labelled) {
      functionLabels.add(labelled.label);
      yield labelled.row;
    }
    const label = totalsLabelOf(row, nameColumns);
    labelled = label === undefined || functionLabels.has(label) ? undefined : { row, label };
    if (isHeader || labelled) continue;
    if (cells.length > width && cells.slice(width).some(isFilled)) {
      throw rowError(table, row, `${cells.length} values, but the header has ${width} columns`);
    }
    if (nameColumns.some((column) => AZURE_TITLE.test(cells[column] ?? ''))) {
      throw rowError(table, row, `another header than on line ${header.line}; split the file here`);
    }
    yield row;
  }
  if (labelled) notify(totalsNotice(table, labelled.row));
}

function totalsLabelOf({ cells }: Row, nameColumns: readonly number[]): string | undefined {
  const first = cells.find(isFilled)!.trim();
  if (TOTALS_LABEL.test(first)) return first;
  const name = nameColumns.length === 1 ? cells[nameColumns[0]!]?.trim() : undefined;
  return name && /^total$/i.test(name) ? name : undefined;
}

export function totalsNotice({ path }: Table, { line }: Row): string {
  return `${path}, line ${line}: left out as a row of totals`;
}

export function rowError(
  { path }: Table,
  { line }: Pick<Row, 'line'>,
  problem: string,
): InputError {
  return new InputError(`${path}, line ${line}: ${problem}`);
}

export function headerError(table: Table, problem: string): InputError {
  return rowError(table, table.header, problem);
}

export function cellError(table: Table, row: Row, column: number, expected: string): InputError {
  const cell = row.cells[column];
  const found = cell === undefined ? 'the line ends before it' : `got ${quoted(cell)}`;
  return new InputError(
    `${table.path}, line ${row.line}, column ${titleOf(table, column)}: expected ${expected}, ` +
      `but ${found}`,
  );
}

/** A column's name as the file spells it, in quotes. */
export function titleOf({ header }: Table, column: number): string {
  return quoted(header.cells[column] ?? '');
}

export function quoted(cell: string): string {
  return JSON.stringify(cell.trim().slice(0, MAX_CELL_CHARACTERS_SHOWN));
}

export function columnsNamed({ names }: Table, pattern: RegExp): number[] {
  return names.flatMap((name, column) => (pattern.test(name) ? [column] : []));
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

export function isComment({ cells }: Row): boolean {
  return COMMENT.test(cells[0]!);
}

/** With `lastLine`, this only looks at the head of the file, and a wrong separator is no error. */
export async function* rowsOf(
  path: string,
  separator: string,
  lastLine?: number,
): AsyncGenerator<Row> {
  const parser = parse({
    bom: true,
    delimiter: separator,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_ROW_BYTES,
    to_line: lastLine,
  });
  const end = lastLine === undefined ? undefined : 2 * MAX_ROW_BYTES - 1;
  // The loop below receives the errors of both streams.
  pipeline(createReadStream(path, { end }), parser, () => {});
  let line = 0;
  try {
    for await (const cells of parser as AsyncIterable<string[]>) {
      line++;
      if (cells.some(isFilled)) yield { cells, line };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) refuseUnreadable(path)(error);
    else if (lastLine === undefined) throw new InputError(`${path}: bad CSV: ${error.message}`);
  }
}
