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
