import { readTable, replaceTable } from '../../../benchmarks/results/marked-tables';
import { pairedHeadlineTable } from '../../../benchmarks/results/paired-headline';
import { pairsTable } from '../../../benchmarks/results/pairs';
import { SMALL_TESTBED } from '../../support/real-runs';

const OURS = 'whiskrank-hold+whiskrank-prepare';
const DELAYS_MS = { stock: 100, fpc: 80, hiku: 50, [OURS]: 40 };
const PLACES = '<!-- pairs-tight -->\n<!-- end -->\n<!-- pairs-roomy -->\n<!-- end -->';

/** Two episodes of two calls, the later one first. Only stock has cold starts: one, and then two. */
function someRuns() {
  const runs = Object.entries(DELAYS_MS).flatMap(([policy, delayMs]) =>
    [1, 0].map((episode) => ({
      policy,
      episode,
      failedAttempts: 0,
      homeSeed: episode,
      calls: [0, 1].map((index) => ({
        functionName: 'f200',
        fctMs: 200 + delayMs,
        runFactor: 1,
        cold: policy === 'stock' && index <= episode,
        fallback: null,
      })),
    })),
  );
  const policies = Object.keys(DELAYS_MS).map((name) => ({ name }));
  return { scenario: SMALL_TESTBED, policies, warnings: [], runs };
}

const pageOf = async (real) => replaceTable(PLACES, 'pairs-tight', await pairsTable(real));

test('each policy is measured against each rival, and its runs are in order', async () => {
  const [stock, , , ours] = readTable(await pageOf(someRuns()), 'pairs-tight');
  expect(stock).toMatchObject({ 'Cold starts (in each run)': '3 (1, 2)', 'Against stock': '' });
  expect(ours).toMatchObject({
    'Added delay': '40 ms',
    'Against stock': '-60.0 % (-60.0 to -60.0)',
    'Against FPC': '-50.0 % (-50.0 to -50.0)',
    'Against `hiku`': '-20.0 % (-20.0 to -20.0)',
  });
});

test('a run that was repeated is told', async () => {
  const real = someRuns();
  real.runs[0].failedAttempts = 1;
  expect(await pairsTable(real)).toMatch(/\n\n- stock: 1 runs failed and were repeated/);
});

test("the README's table has the cases that the page has", async () => {
  const rows = pairedHeadlineTable(await pageOf(someRuns())).split('\n');
  expect(rows.slice(2)).toEqual([
    '| tight | stock | 3 | 100 ms |  | +25 % (+25 to +25) |',
    '|  | FPC | 0 | 80 ms | -20 % (-20 to -20) |  |',
    "|  | Hiku's rule | 0 | 50 ms | -50 % (-50 to -50) | -38 % (-38 to -38) |",
    '|  | **WhiskRank, preparing** | 0 | 40 ms | -60 % (-60 to -60) | -50 % (-50 to -50) |',
  ]);
});
