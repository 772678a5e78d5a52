import { cellError, type Row, type Table } from './table';

const DECIMAL = /^\+?(?:\d+(?:([.,])\d*)?|([.,])\d+)(?:e[+-]?\d+)?$/i;
const LIKE_THOUSANDS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/**
 * Reads numbers with a decimal point or a decimal comma. It refuses a mix, in which one of the two
 * would be a thousands separator.
 */
export class DecimalReader {
  private mark: string | undefined;
  private isMarkDecimal = false;
  private firstMarked: { row: Row; column: number } | undefined;

  constructor(private readonly table: Table) {}

  /** NaN unless the cell holds a number that is not negative. */
  at(row: Row, column: number): number {
    const cell = row.cells[column]?.trim() ?? '';
    const match = DECIMAL.exec(cell);
    if (!match) return NaN;
    const mark = match[1] ?? match[2];
    if (mark) {
      if (mark !== (this.mark ??= mark)) {
        const expected = `"${this.mark}" as the decimal mark, as above, and no thousands separator`;
        throw cellError(this.table, row, column, expected);
      }
      this.firstMarked ??= { row, column };
      this.isMarkDecimal ||= !LIKE_THOUSANDS.test(cell);
    }
    return Number(cell.replace(',', '.'));
  }

  /**
   * Call it at the end of the file. Files separated by semicolons usually have decimal commas, and
   * all others decimal points. A file with the unusual mark is refused if every such mark could be
   * a thousands separator.
   */
  refuseDoubtfulMark(): void {
    const usualMark = this.table.separator === ';' ? ',' : '.';
    if (!this.firstMarked || this.isMarkDecimal || this.mark === usualMark) return;
    const { row, column } = this.firstMarked;
    const expected = `no thousands separator, and "${usualMark}" as the decimal mark`;
    throw cellError(this.table, row, column, expected);
  }
}
