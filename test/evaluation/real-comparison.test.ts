import { VERSION } from '../../adapters/process/version';
import { objectionTo } from '../../evaluation/gate';
import {
  coldStartGuesses,
  compareRealRuns,
  noticesOf,
  turnsOf,
} from '../../evaluation/real-comparison';
import { SMALL_TESTBED } from '../support/real-runs';

/** Each policy has a list of episodes, and each episode a list of completion times. */
function runsOf(timesMs: Record<string, number[][]>) {
  const runs = Object.entries(timesMs).flatMap(([policy, episodes]) =>
    episodes.map((times, episode) => {
      const calls = times.map((fctMs) => ({
        functionName: 'f200',
        fctMs,
        runFactor: 0.5,
        fallback: null,
      }));
      return { policy, episode, failedAttempts: 0, calls };
    }),
  );
  const policies = Object.keys(timesMs).map((name) => ({ name }));
  return { scenario: SMALL_TESTBED, policies, warnings: [], runs };
}

test('each policy has each place in the order once', () => {
  const orders = [0, 1, 2].map((episode) => turnsOf([...'abc'], episode).join(''));
  expect(orders).toEqual(['abc', 'bca', 'cab']);
});

test('only episodes that every policy has run are compared, against stock', async () => {
  const real = runsOf({ hiku: [[1], [2], [900]], stock: [[2], [4]] });
  const { reference, policies } = await compareRealRuns(real, {});
  expect(reference).toBe('stock');
  expect(policies[0]).toMatchObject({ calls: 2, relativeDifference: -0.5 });
});

test("a call's warm run time is its factor times its function's", async () => {
  const { policies } = await compareRealRuns(runsOf({ stock: [[130]] }), {});
  expect(policies).toMatchObject([{ meanFctMs: 130, meanDelayMs: 30 }]);
});

test('fallbacks and repeated runs are told', () => {
  const real = runsOf({ hiku: [[1, 1]], stock: [[2]] });
  real.runs[0].calls[0].fallback = 'timeout';
  real.runs[1].failedAttempts = 2;
  expect(noticesOf(real)).toEqual([
    'hiku: OpenWhisk placed 1 of 2 calls (timeout)',
    'stock: 2 runs failed and were repeated, which may flatter it',
  ]);
});

test('runs that another version recorded are told', () => {
  const real = runsOf({ hiku: [[1], [1]], stock: [[2], [2]] });
  ['0.0.9', '0.0.9', VERSION].forEach((version, at) => (real.runs[at].recordedBy = version));
  expect(noticesOf(real).filter((notice) => notice.includes('recorded by'))).toEqual([
    `some runs were recorded by WhiskRank 0.0.9, and this is ${VERSION}`,
  ]);
});

test("precision and recall leave out stock's calls", () => {
  const pairs = [
    [true, true],
    [false, true],
    [true, false],
    [true, false],
    [true, null],
  ];
  const calls = pairs.map(([cold, guessedCold]) => ({ cold, guessedCold }));
  expect(coldStartGuesses({ runs: [{ calls }] })).toEqual({ precision: 1 / 2, recall: 1 / 3 });
});

const times = (...ms) => ms.map((time) => [time, time]);

test.each([
  ['a steady gain', times(8, 9, 8, 9, 8), undefined],
  ['too few episodes', times(8, 9, 8, 9), expect.stringMatching(/takes 5/)],
  ['a gain within the noise', times(5, 11, 11, 11, 11), expect.stringMatching(/chance/)],
  ['a tie', times(10, 10, 10, 10, 10), expect.stringMatching(/no lower/)],
  ['a gain with a long tail', Array(5).fill([1, 12]), expect.stringMatching(/p99 is \+20/)],
])('the gate on %s', async (_, mine, objection) => {
  const real = runsOf({ stock: times(10, 10, 10, 10, 10), mine });
  expect(objectionTo(await compareRealRuns(real, {}), mine.length)).toEqual(objection);
});

test('a faster policy does not win if more of its runs failed', async () => {
  const real = runsOf({ stock: times(10, 10, 10, 10, 10), mine: times(5, 5, 5, 5, 5) });
  expect(objectionTo(await compareRealRuns(real, {}), 5, 1)).toBe('1 more of its runs failed');
});
