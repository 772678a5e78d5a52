import { creditsOf, discountedCallMs } from '../../../training/rounds/credit';

const call = (arrivedMs, fctMs, causedDelayMs = 0) => ({ arrivedMs, fctMs, causedDelayMs });

test('a decision is charged its own time and the delay it causes, against the other runs', () => {
  const runs = [
    [call(5000, 1000), call(0, 1000, 2000)],
    [call(0, 2000), call(5000, 4000)],
  ];
  const credits = creditsOf(runs, { clusterShare: 0, horizon: 1 });
  // The unit is the mean completion time, 2 s.
  expect(credits.map((run) => Array.from(run))).toEqual([
    [-0.5, 1.5],
    [0.5, -1.5],
  ]);
});

test('the calls in flight are integrated with an exponential discount', () => {
  const between = (fromMs, toMs) => 1000 * (Math.exp(-fromMs / 1000) - Math.exp(-toMs / 1000));
  const integrals = discountedCallMs([call(0, 3000), call(1000, 500)], 1000);
  expect(integrals[0]).toBeCloseTo(between(0, 3000) + between(1000, 1500), 6);
  expect(integrals[1]).toBeCloseTo(between(0, 2000) + between(0, 500), 6);
});
