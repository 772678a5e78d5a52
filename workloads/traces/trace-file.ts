import { InputError } from '../../lib/input-error';
import { refuseLfsPointer } from '../../lib/lfs-pointer';
import { LAYOUTS } from './known-layouts';
import type { TraceContents } from './layout';
import { isComment, isFilled, quoted, rowsOf, tableOf, type Row } from './table';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_HEADER_LINE = 50;
const MAX_COLUMNS_SHOWN = 12;
const NOT_TEXT = /\.(gz|xz|bz2|zst|zip|rar|7z|tar|tgz|xlsx?|ods|parquet)$/i;
const NUMBER = /^[+-]?\d[\d.,]*(e[+-]?\d+)?$/i;

/** A CSV file whose header has been recognised. */
export interface TraceFile {
  readonly path: string;
  readonly contents: TraceContents;
}

/** What the head of a file shows under one separator. */
interface Search {
  contents?: TraceContents;
  refusal?: InputError;
  /** The first of the widest lines that are no known header. */
  widest?: Row;
}

/** The header is the first line that some separator turns into a known layout. */
export async function openTraceFile(path: string): Promise<TraceFile> {
  if (NOT_TEXT.test(path)) {
    throw new InputError(`${path}: a trace is a plain CSV file; unpack it or save it as CSV`);
  }
  const searches: Search[] = [];
  for (const separator of SEPARATORS) {
    const search = await searchHead(path, separator);
    if (search.contents) return { path, contents: search.contents };
    searches.push(search);
  }
  const [widest] = searches
    .flatMap((search) => search.widest ?? [])
    .sort((a, b) => widthOf(b) - widthOf(a));
  throw searches.find(({ refusal }) => refusal)?.refusal ?? noHeaderError(path, widest);
}

async function searchHead(path: string, separator: string): Promise<Search> {
  let widest: Row | undefined;
  for await (const row of rowsOf(path, separator, MAX_HEADER_LINE)) {
    refuseLfsPointer(path, row.cells[0]!);
    if (row.cells.some((cell) => cell.includes('\0'))) {
      throw new InputError(`${path}: not UTF-8 text; save it as CSV in UTF-8`);
    }
    // A lone # is no comment, but the title of a column of row numbers.
    if (isComment(row) && row.cells[0] !== '#') continue;
    if (widest && isDataBelow(row, widest)) continue;
    try {
      const table = tableOf(path, separator, row);
      for (const layout of LAYOUTS) {
        const contents = layout.recognise(table);
        if (contents) return { contents };
      }
    } catch (error) {
      // Under another separator, the same line may be a good header.
      if (error instanceof InputError) return { refusal: error };
      throw error;
    }
    if (!widest || widthOf(row) > widthOf(widest)) widest = row;
  }
  return { widest };
}

/**
 * Whether `row` looks like data under the header `above`. A table's title is narrower than the rows
 * below it, and a header is not.
 */
function isDataBelow(row: Row, above: Row): boolean {
  return widthOf(row) <= widthOf(above) && row.cells.some((cell) => NUMBER.test(cell.trim()));
}

function widthOf({ cells }: Row): number {
  return cells.findLastIndex(isFilled) + 1;
}

function noHeaderError(path: string, widest: Row | undefined): InputError {
  const cells = widest?.cells.slice(0, widthOf(widest)) ?? [];
  const shown = cells.slice(0, MAX_COLUMNS_SHOWN).map(quoted).join(', ');
  const more =
    cells.length > MAX_COLUMNS_SHOWN ? ` and ${cells.length - MAX_COLUMNS_SHOWN} more` : '';
  const found = widest ? ` Line ${widest.line} has the columns ${shown}${more}.` : '';
  return new InputError(
    `${path}: no trace header in the first ${MAX_HEADER_LINE} lines.${found} Expected ` +
      LAYOUTS.map(({ wantedColumns }) => wantedColumns).join('; or '),
  );
}
