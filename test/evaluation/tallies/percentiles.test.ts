import { Percentiles } from '../../../evaluation/tallies/percentiles';
import { Random } from '../../../lib/random';
import { percentile } from '../../../lib/statistics';

const SHARES = [0, 0.01, 0.5, 0.95, 0.99, 1];
const random = new Random('percentiles');
const values = Array.from({ length: 5000 }, () => 100 * Math.exp(16 * (random.uniform() - 0.5)));

function percentilesOf(some, maxExact) {
  const tally = new Percentiles(maxExact);
  for (const value of some) tally.add(value);
  return SHARES.map((share) => tally.at(share));
}

test('up to the limit they are exact', () => {
  expect(percentilesOf(values, 5000)).toEqual(SHARES.map((share) => percentile(values, share)));
});

test.each([4999, 2000])('past a limit of %i they are within 0.4 %%', (maxExact) => {
  percentilesOf(values, maxExact).forEach((estimate, at) => {
    expect(Math.abs(estimate / percentile(values, SHARES[at]) - 1)).toBeLessThan(0.004);
  });
});

test("values beyond the histogram's ends are still counted", () => {
  expect(percentilesOf([0, 0, 0, 1e12], 2)).toEqual([0, 0, 0, 1e12, 1e12, 1e12]);
});
