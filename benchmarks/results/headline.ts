import { table } from './markdown';
import { readTable } from './marked-tables';
import {
  casesOf,
  cellOf,
  changesIn,
  formatChange,
  nameIn,
  type Change,
  type Row,
} from './published-cells';

const RIVAL = 'hiku';
const CASE_NAMES: Record<string, string> = { storm: 'cold-start storm' };

export interface HeadlineCase {
  readonly name: string;
  readonly isSimulated: boolean;
  /** By policy. A policy that was not run is absent. */
  readonly againstStock: ReadonlyMap<string, Change | undefined>;
  /** Of `whiskrank`. */
  readonly againstRival?: Change;
}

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

function realCases(rows: readonly Row[]): HeadlineCase[] {
  return casesOf(rows).map((group) => {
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
