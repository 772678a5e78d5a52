import { Exploring } from '../../../core/policies/exploring';
import { Reads } from '../../../core/view/reads';
import { Random } from '../../../lib/random';
import { ScriptedCluster, someInvokers } from '../../support/cluster';

/** Its softmax is 0.1, 0.6, 0.3. */
const scores = [1, 6, 3].map(Math.log);
const network = { reads: Reads.Slots, score: () => ({ scores, features: new Float32Array(3) }) };
const request = { candidates: [0, 1, 2] };

test.each([
  [1, [0.1, 0.6, 0.3]],
  [0.2, [0.02, 0.92, 0.06]],
])('exploring by %s, each choice comes as often as it says', async (share, chances) => {
  const policy = new Exploring(network, share, new Random(1));
  const counts = [0, 0, 0];
  const stated = [];
  for (let call = 0; call < 5000; call++) {
    const { first, draw } = await policy.score(request);
    counts[first]++;
    stated[first] = draw.probability;
  }
  chances.forEach((chance, index) => {
    expect(stated[index]).toBeCloseTo(chance, 9);
    expect(Math.abs(counts[index] / 5000 - chance)).toBeLessThan(0.02);
  });
});

test('the drawn invoker is ranked first and counted against, and the rest follow by score', async () => {
  const cluster = new ScriptedCluster(someInvokers(3), new Exploring(network, 1, new Random(1)));
  const rankings = new Set();
  const firsts = [0, 0, 0];
  for (let call = 0; call < 50; call++) {
    const { ranked } = await cluster.ask();
    rankings.add(ranked.join());
    firsts[ranked[0]]++;
  }
  expect([...rankings].sort()).toEqual(['0,1,2', '1,2,0', '2,1,0']);
  expect(firsts.map((_, id) => cluster.invoker(id).callsInFlight)).toEqual(firsts);
});

test.each([
  ['goes on waiting', true, 1000, false],
  ['could wait, but goes now', false, 1000, true],
  ['may wait no longer', true, 0, true],
])('a call that %s (%s, %i ms left) is explored: %s', async (_, hold, leftMs, isExplored) => {
  const holder = { ...network, score: () => ({ ...network.score(), hold }) };
  const policy = new Exploring(holder, 1, new Random(1));
  const scoring = await policy.score({ ...request, holding: { leftMs } });
  expect([scoring.hold, scoring.draw !== undefined]).toEqual([hold, isExplored]);
});
