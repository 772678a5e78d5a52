import { FUNCTION_COLUMNS, SCOPE_COLUMN } from './column-names';
import { DecimalReader } from './decimals';
import type { FunctionId, Traits } from './layout';
import { cellError, columnsNamed, headerError, titleOf, type Row, type Table } from './table';

const MEAN_RUN = /^(average|(average|avg|mean)?duration(average|avg|mean)?ms)$/;
const UNITLESS_MEAN_RUN = /^(average|avg|mean)duration$/;
const RUN_PERCENTILE = /^percentileaverage(100|\d\d?)$/;
const MEMORY = /^(averageallocatedmb|(average|avg|mean)?mem(ory)?mb)$/;
const MEMORY_PERCENTILE = /^averageallocatedmbpct\d+$/;
/** pandas adds x and y to the columns that both of two joined tables have. */
const APP = /^((hash)?app|application)(name|id)?[xy]?$/;
const OWNER = /^(hash)?owner(name|id)?[xy]?$/;
/** A join leaves gaps, and the published files have some negative durations. */
const UNKNOWN = /^(|nan|na|#?n\/a|null|-\d[\d.,]*)$/i;
const MAX_VALUE = 1e10;

/** Whether the column belongs to Azure's files of durations and memory. */
export function isTraitColumn(name: string): boolean {
  return [RUN_PERCENTILE, MEMORY_PERCENTILE].some((pattern) => pattern.test(name));
}

/** Reads a row's ids. `fallbackColumn` names the function if no column's title says that it does. */
export function idReader(table: Table, fallbackColumn?: number): (row: Row) => FunctionId {
  const [app] = columnsNamed(table, APP);
  const [owner] = columnsNamed(table, OWNER);
  const named = FUNCTION_COLUMNS.flatMap((pattern) => columnsNamed(table, pattern));
  const name =
    named.find((column) => column !== app) ?? (app === undefined ? fallbackColumn : undefined);
  const scopes = columnsNamed(table, SCOPE_COLUMN).filter((one) => one !== app && one !== owner);
  return ({ cells }) => {
    const at = (column: number | undefined): string | undefined =>
      (column !== undefined && cells[column]?.trim()) || undefined;
    const scope = scopes.map(at).join('/') || undefined;
    return { name: at(name), app: at(app), owner: at(owner), scope };
  };
}

/** Reads the columns of Azure's durations and memory, in a file of their own or beside the counts. */
export class TraitReader {
  private readonly decimals: DecimalReader;
  private readonly columns: Record<'mean' | 'count' | 'memory' | 'trigger', number | undefined>;
  private readonly percentiles: readonly { share: number; column: number }[];

  constructor(private readonly table: Table) {
    const [unitless] = columnsNamed(table, UNITLESS_MEAN_RUN);
    if (unitless !== undefined && columnsNamed(table, MEAN_RUN).length === 0) {
      throw headerError(
        table,
        `${titleOf(table, unitless)} has no unit; give it in ms, as duration_ms`,
      );
    }
    this.decimals = new DecimalReader(table);
    this.columns = {
      mean: this.onlyColumn(MEAN_RUN),
      memory: this.onlyColumn(MEMORY),
      count: columnsNamed(table, /^count$/)[0],
      trigger: columnsNamed(table, /^trigger$/)[0],
    };
    this.percentiles = columnsNamed(table, RUN_PERCENTILE)
      .map((column) => ({ column, share: Number(/\d+/.exec(table.names[column]!)) / 100 }))
      .sort((a, b) => a.share - b.share);
  }

  at(row: Row): Traits {
    const { mean, count, memory, trigger } = this.columns;
    const meanMs = this.numberAt(row, mean);
    const percentiles = this.percentiles.flatMap(({ share, column }) => {
      const runMs = this.numberAt(row, column);
      return runMs === undefined ? [] : [{ share, runMs }];
    });
    const calls = this.numberAt(row, count) ?? 0;
    const kind = trigger === undefined ? undefined : row.cells[trigger]?.trim();
    return {
      runTimes: meanMs === undefined ? undefined : { meanMs, percentiles, calls },
      memoryMb: this.numberAt(row, memory),
      isTimer: kind ? /^timer/i.test(kind) : undefined,
    };
  }

  /** Call it at the end of the file. */
  finish(): void {
    this.decimals.refuseDoubtfulMark();
  }

  private onlyColumn(pattern: RegExp): number | undefined {
    const columns = columnsNamed(this.table, pattern);
    if (columns.length < 2) return columns[0];
    const titles = columns.map((column) => titleOf(this.table, column)).join(' and ');
    throw headerError(this.table, `${titles} give the same measure; remove one`);
  }

  private numberAt(row: Row, column: number | undefined): number | undefined {
    if (column === undefined || UNKNOWN.test(row.cells[column]?.trim() ?? '')) return undefined;
    const value = this.decimals.at(row, column);
    if (value <= MAX_VALUE) return value;
    throw cellError(this.table, row, column, 'a plain number, such as 1234.5');
  }
}
