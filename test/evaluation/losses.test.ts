import { lossesOf } from '../../evaluation/losses';

const scenario = (number, meanFctMs, stockMs, bestRivalMs, guardTrips = 0) => {
  const policies = [{ policy: 'ours', meanFctMs, guardTrips }];
  return { number, pluginMs: 2, stockMs, bestRivalMs, policies };
};

test('it lists the scenarios beyond each tolerance, the worst first, and weighs all alike', () => {
  const [losses] = lossesOf([
    scenario(1, 22, 20, 20),
    scenario(2, 1040, 1000, 1000, 2),
    scenario(3, 100, 1000, 50, 1),
    scenario(4, 102, 100, 100),
  ]);
  expect(losses).toMatchObject({
    policy: 'ours',
    againstStock: { trailsIn: [1, 2], worstDifference: expect.closeTo(0.1) },
    againstStockWithPlugin: { trailsIn: [2] },
    againstBestRival: { trailsIn: [3, 1], worstDifference: 1 },
    guardTrips: 3,
  });
  expect(losses.againstStock.meanDifference).toBeCloseTo((1.1 * 1.04 * 0.1 * 1.02) ** 0.25 - 1);
});
