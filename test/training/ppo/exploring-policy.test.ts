import { Random } from '../../../lib/random';
import { ExploringPolicy } from '../../../training/ppo/exploring-policy';

test("whether a call waits follows the best invoker's wish, so every bad draw is learned from", async () => {
  const featureSet = { extract: () => Float32Array.of(0, 1) };
  // The second invoker scores lower, and would rather that the call waited.
  const scorer = { score: async () => Float32Array.of(1, -50, 0, 50) };
  const decisions = [];
  const policy = new ExploringPolicy({ featureSet, scorer, holds: true }, new Random(1), decisions);
  for (let call = 0; call < 400; call++) {
    const { hold } = await policy.score({ candidates: [{}, {}], holding: { leftMs: 1 } });
    expect(hold).toBeUndefined();
  }
  const ofSecond = decisions.filter(({ kind, choice }) => kind === 'place' && choice === 1);
  expect(ofSecond.length / 400).toBeCloseTo(1 / (1 + Math.E), 1);
});

test('an unlikely candidate is a part of a decision only if it was drawn', async () => {
  const featureSet = { extract: () => Float32Array.of(10, 11, 20, 21, 30, 31) };
  const scorer = { score: async () => Float32Array.of(0.05, 0.475, 0.475).map(Math.log) };
  const decisions = Object.assign([], { leastOdds: 0.2 });
  const policy = new ExploringPolicy({ featureSet, scorer }, new Random(1), decisions);
  for (let call = 0; call < 200; call++) await policy.score({ candidates: [{}, {}, {}] });
  const kinds = decisions.map(({ features, candidates, choice, logProbability }) => {
    return `${features}: ${choice} of ${candidates}, ${Math.exp(logProbability).toFixed(2)}`;
  });
  expect([...new Set(kinds)].sort()).toEqual([
    '10,11,20,21,30,31: 0 of 3, 0.05',
    '20,21,30,31: 0 of 2, 0.50',
    '20,21,30,31: 1 of 2, 0.50',
  ]);
});
