import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { InputError } from '../../core/input-error';
import { refuseUnreadable } from '../input-file';
import { recogniseLayout, type Layout } from './layout';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_HEADER_LINE = 50;
const MAX_ROW_BYTES = 2 ** 20;
const MAX_CELL_CHARACTERS_SHOWN = 40;
const TOTALS_LABEL = /^\s*(grand )?(totals?|sum):?\s*$/i;
const NOT_TEXT = /\.(gz|xz|bz2|zst|zip|rar|7z|tar|tgz|xlsx?|ods|parquet)$/i;

export interface Row {
  readonly cells: readonly string[];
  readonly line: number;
}

/** A CSV file whose header has been found. */
export interface TraceFile<L extends Layout = Layout> {
  readonly path: string;
  readonly separator: string;
  readonly header: Row;
  readonly layout: L;
}

/** The header is the first line that some separator turns into a known layout. */
export async function openTraceFile(path: string): Promise<TraceFile> {
  if (NOT_TEXT.test(path)) {
    throw new InputError(`${path}: a trace is a plain CSV file; unpack it or save it as CSV`);
  }
  // Under a wrong separator, numbers with decimal commas can look like a faulty header.
  let refusal: unknown;
  for (const separator of SEPARATORS) {
    const file = await findHeader(path, separator).catch((error: unknown) => {
      refusal ??= error;
    });
    if (file) return file;
  }
  throw (
    refusal ??
    new InputError(
      `${path}: no trace header in the first ${MAX_HEADER_LINE} lines. Expected a column for ` +
        'each minute (1,2,3,... as in Azure 2019) or app,func,end_timestamp,duration (Azure 2021)',
    )
  );
}

async function findHeader(path: string, separator: string): Promise<TraceFile | undefined> {
  for await (const header of rowsOf(path, separator, MAX_HEADER_LINE)) {
    if (header.cells.some((cell) => cell.includes('\0'))) {
      throw new InputError(`${path}: not UTF-8 text; save it as CSV in UTF-8`);
    }
    const layout = recogniseLayout(header.cells, `${path}, line ${header.line}`);
    if (layout) return { path, separator, header, layout };
  }
  return undefined;
}

/** The rows below the header, less a last row of totals and the headers of files joined on. */
export async function* dataRows(file: TraceFile): AsyncGenerator<Row> {
  const { path, separator, header } = file;
  const width = header.cells.length;
  /** Totals if nothing follows, and otherwise a function that is called "sum". */
  let labelled: Row | undefined;
  for await (const row of rowsOf(path, separator)) {
    const { cells, line } = row;
    if (line <= header.line) continue;
    const isHeader = header.cells.every((name, column) => name.trim() === cells[column]?.trim());
    if (labelled && !isHeader) yield labelled;
    labelled = TOTALS_LABEL.test(cells[0]!) ? row : undefined;
    if (isHeader || labelled) continue;
    if (cells.length > width && cells.slice(width).some(isFilled)) {
      throw new InputError(
        `${path}, line ${line}: ${cells.length} values, but the header has ${width} columns`,
      );
    }
    yield row;
  }
}

export function cellError(file: TraceFile, row: Row, column: number, expected: string): InputError {
  const cell = row.cells[column]?.trim().slice(0, MAX_CELL_CHARACTERS_SHOWN);
  const found = cell === undefined ? 'the line ends before it' : `got ${JSON.stringify(cell)}`;
  const name = file.header.cells[column]?.trim();
  return new InputError(
    `${file.path}, line ${row.line}, column "${name}": expected ${expected}, but ${found}`,
  );
}

function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** With `lastLine`, this only looks at the head of the file, and a wrong separator is no error. */
async function* rowsOf(path: string, separator: string, lastLine?: number): AsyncGenerator<Row> {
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
      if (cells.some(isFilled) && !cells[0]!.startsWith('#')) yield { cells, line };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) refuseUnreadable(path)(error);
    else if (lastLine === undefined) throw new InputError(`${path}: bad CSV: ${error.message}`);
  }
}
