import { differenceInterval, meanInterval, relativeDifferenceInterval } from '../../lib/intervals';
import { Random } from '../../lib/random';

const episode = (calls, meanMs) => ({ calls, total: calls * meanMs });
const covers = ({ low, high }, truth) => low <= truth && truth <= high;

test('one episode gives no interval', () => {
  expect(meanInterval([episode(100, 5)])).toBeNull();
  expect(relativeDifferenceInterval([episode(100, 5)], [episode(100, 6)])).toBeNull();
});

test.each([
  [2, 12.706],
  [6, 2.571],
  [10, 2.262],
  [30, 2.045],
])("%i equal episodes use Student's t of %f", (count, t) => {
  // Half at 90 and half at 110 have a standard error of 10 / sqrt(count - 1).
  const episodes = Array.from({ length: count }, (_, at) => episode(50, at % 2 ? 90 : 110));
  const { low, high } = meanInterval(episodes);
  expect(Math.log(high / 100) / (0.1 / Math.sqrt(count - 1))).toBeCloseTo(t, 2);
  expect(low * high).toBeCloseTo(100 * 100);
});

test('pairing cancels what the episodes have in common', () => {
  const reference = [episode(10, 100), episode(300, 9000), episode(40, 700)];
  const faster = reference.map(({ calls, total }) => ({ calls, total: total / 2 }));
  const { low, high } = relativeDifferenceInterval(faster, reference);
  expect(low).toBeCloseTo(-0.5, 9);
  expect(high).toBeCloseTo(-0.5, 9);
});

test('a difference of rates has an interval even if one rate is zero', () => {
  const { low, high } = differenceInterval(
    [episode(50, 0), episode(50, 0)],
    [episode(50, 0.1), episode(50, 0.3)],
  );
  expect([low, high]).toEqual([expect.closeTo(-0.2 - 1.2706), expect.closeTo(-0.2 + 1.2706)]);
});

test.each([10, 30, 100])('with %i episodes, about 95 %% of intervals hold the truth', (count) => {
  const trials = 2000;
  const random = new Random('coverage', count);
  // Busy episodes are slower, so the mean over calls is not the mean over episodes, 1500.
  const trueMeanMs = (100 * 1000 + 300 * 2000) / 400;
  let means = 0;
  let differences = 0;
  for (let trial = 0; trial < trials; trial++) {
    const reference = [];
    const faster = [];
    for (let at = 0; at < count; at++) {
      const [calls, typicalMs] = random.uniform() < 0.5 ? [100, 1000] : [300, 2000];
      const meanMs = typicalMs * random.logNormal(0.3);
      reference.push(episode(calls, meanMs * random.logNormal(0.1)));
      faster.push(episode(calls, 0.8 * meanMs * random.logNormal(0.1)));
    }
    if (covers(meanInterval(reference), trueMeanMs)) means++;
    if (covers(relativeDifferenceInterval(faster, reference), -0.2)) differences++;
  }
  // Few episodes of unequal size cover a little less than they claim.
  for (const covered of [means, differences]) {
    expect(covered / trials).toBeGreaterThan(count < 30 ? 0.9 : 0.925);
    expect(covered / trials).toBeLessThan(0.97);
  }
});
