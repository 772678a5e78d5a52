import { table } from './markdown';
import { readTable } from './marked-tables';

const RIVAL = 'hiku';
const CASE_NAMES: Record<string, string> = { storm: 'cold-start storm' };

/** A change in mean completion time, with its 95 % interval where the page gives one. */
export interface Change {
  readonly percent: number;
  readonly interval?: { readonly low: number; readonly high: number };
}

export interface HeadlineCase {
  readonly name: string;
  readonly isSimulated: boolean;
  /** By policy. A policy that was not run is absent. */
  readonly againstStock: ReadonlyMap<string, Change | undefined>;
  /** Of `whiskrank`. */
  readonly againstRival?: Change;
}

type Row = ReturnType<typeof readTable>[number];

/**
 * The README's figures, read from the tables `real` and `paper` of the results page. They are not
 * computed anew, because the real runs need a testbed, and because the two pages must agree.
 */
export function readHeadline(resultsPage: string): HeadlineCase[] {
  return [...realCases(readTable(resultsPage, 'real')), paperCase(readTable(resultsPage, 'paper'))];
}

export function headlineTable(cases: readonly HeadlineCase[]): string {
  return table(
    ['Load', '`whiskrank` against stock', "Against Hiku's rule", 'With holding, against stock'],
    cases.map(({ name, isSimulated, againstStock, againstRival }) => [
      `${isSimulated ? 'simulated,' : '**real OpenWhisk,**'} ${name}`,
      ...[againstStock.get('whiskrank'), againstRival, againstStock.get('whiskrank-hold')].map(
        formatChange,
      ),
    ]),
  );
}

export function formatChange(change: Change | undefined): string {
  if (!change) return 'not run';
  const { percent, interval } = change;
  const range = interval ? ` (${signed(interval.low)} to ${signed(interval.high)})` : '';
  return `${signed(percent)} %${range}`;
}

/** A whole number. Halves round away from zero, so that a gain and a loss are treated alike. */
export function signed(percent: number): string {
  const size = Math.round(Math.abs(percent));
  return size === 0 ? '0' : `${percent < 0 ? '-' : '+'}${size}`;
}

function realCases(rows: readonly Row[]): HeadlineCase[] {
  // Only the first row of a case names it.
  const groups: Row[][] = [];
  for (const row of rows) {
    if (cellOf(row, 'Case') !== '') groups.push([]);
    groups.at(-1)!.push(row);
  }
  return groups.map((group) => {
    const name = nameIn(group[0]!, 'Case');
    return {
      name: CASE_NAMES[name] ?? name,
      isSimulated: false,
      againstStock: changesIn(group, 'Against stock'),
      againstRival: changesIn(group, `Against \`${RIVAL}\``).get('whiskrank'),
    };
  });
}

/** In the simulator, `hashing` is stock's rule. The table has no paired interval against the rival. */
function paperCase(rows: readonly Row[]): HeadlineCase {
  const meanSeconds = (policy: string): number => {
    const row = rows.find((one) => nameIn(one, 'Policy') === policy);
    if (!row) throw new Error(`the table paper has no row for ${policy}`);
    return parseFloat(cellOf(row, 'Mean'));
  };
  return {
    name: "the FaaSRank paper's cluster",
    isSimulated: true,
    againstStock: changesIn(rows, 'Against hashing'),
    againstRival: { percent: 100 * (meanSeconds('whiskrank') / meanSeconds(RIVAL) - 1) },
  };
}

function changesIn(rows: readonly Row[], column: string): Map<string, Change | undefined> {
  return new Map(rows.map((row) => [nameIn(row, 'Policy'), parseChange(cellOf(row, column))]));
}

function parseChange(cell: string): Change | undefined {
  if (cell === '') return undefined;
  const match = /^([-+\d.]+) % \(([-+\d.]+) to ([-+\d.]+)\)$/.exec(cell);
  if (!match) throw new Error(`"${cell}" is not a percentage with an interval`);
  return { percent: Number(match[1]), interval: { low: Number(match[2]), high: Number(match[3]) } };
}

/** The name that stands in backticks in the cell. */
function nameIn(row: Row, column: string): string {
  return cellOf(row, column).split('`')[1] ?? '';
}

function cellOf(row: Row, column: string): string {
  const cell = row[column];
  if (cell === undefined) throw new Error(`a table of results lacks the column "${column}"`);
  return cell;
}
