import { countAt } from './counts';
import type { Notify } from './layout';
import { dataRows, isFilled, rowError, totalsNotice, type Row, type Table } from './table';

/**
 * Names that suggest a row of totals. A function may have such a name too, so the row's counts
 * decide.
 */
const LIKE_TOTALS = /total|^(sum|summe|somme|suma|gesamt|all|overall)\b/i;

export interface CountedRow {
  readonly row: Row;
  readonly counts: Uint32Array;
}

/** The sums of some rows, column by column. */
class Sums {
  rows = 0;
  private readonly sums: Float64Array;

  constructor(columns: number) {
    this.sums = new Float64Array(columns);
  }

  add(counts: Uint32Array): void {
    this.rows++;
    for (let column = 0; column < counts.length; column++) this.sums[column]! += counts[column]!;
  }

  equal(counts: Uint32Array, times = 1): boolean {
    return this.rows > 0 && counts.every((count, column) => times * count === this.sums[column]);
  }
}

/**
 * Yields the counts of each row, and skips rows of totals. A row is one of totals if it has no
 * name, or one like "Total", and its counts are the sums of the rows above it, of those since the
 * last totals, or of all rows below it.
 */
export async function* countsLessTotals(
  table: Table,
  columns: { readonly names: readonly number[]; readonly counts: readonly number[] },
  notify: Notify,
): AsyncGenerator<CountedRow> {
  const all = new Sums(columns.counts.length);
  let group = new Sums(columns.counts.length);
  let hasNames = false;
  /**
   * The first and the latest row are held back if they may be totals, which only the end of the
   * file can show.
   */
  let top: CountedRow | undefined;
  let bottom: CountedRow | undefined;
  const namesOf = ({ cells }: Row): string[] =>
    columns.names.map((column) => cells[column]?.trim() ?? '').filter(isFilled);
  const asFunction = ({ row, counts }: CountedRow): CountedRow => {
    if (!hasNames || namesOf(row).length > 0 || counts.every((count) => count === 0))
      return { row, counts };
    throw rowError(table, row, 'this row names no function; name it, or remove it if it is none');
  };

  for await (const row of dataRows(table, columns.names, notify)) {
    if (bottom) yield bottom;
    bottom = undefined;
    const counts = new Uint32Array(columns.counts.length);
    columns.counts.forEach((column, index) => (counts[index] = countAt(table, row, column)));
    const names = namesOf(row);
    hasNames ||= names.length > 0;
    const isDoubtful = names.length === 0 || names.some((name) => LIKE_TOTALS.test(name));
    const isSum = isDoubtful && (all.equal(counts) || group.equal(counts));
    if (isSum && hasNames) {
      notify(totalsNotice(table, row));
      group = new Sums(counts.length);
      continue;
    }
    // If no row has a name, a sum may be a function with those counts by chance, so only a last row
    // counts as totals.
    if (isSum && all.rows > 1) bottom = { row, counts };
    else if (isDoubtful && all.rows === 0) top = { row, counts };
    else yield asFunction({ row, counts });
    all.add(counts);
    group.add(counts);
  }
  if (bottom) notify(totalsNotice(table, bottom.row));
  // The sums include the top row itself, so they are twice its counts if it is a row of totals.
  if (top && hasNames && all.equal(top.counts, 2)) notify(totalsNotice(table, top.row));
  else if (top) yield asFunction(top);
}
