import { hunt } from '../../evaluation/hunt';

const rival = ['hiku', 'hiku-hold', 'earliest-finish-hold'];
const QUICK = { rival, scenarios: 16, first: 1, calls: 1000, seed: 1 };

test('a quick hunt finds whiskrank-hold never behind stock, and seldom behind a rule', async () => {
  const { policies } = await hunt({ ...QUICK, policy: ['whiskrank-hold'] });
  const [losses] = policies;
  expect(losses.againstStockWithPlugin.trailsIn).toEqual([]);
  expect(losses.againstBestRival.trailsIn.length).toBeLessThanOrEqual(2);
  expect(losses.againstBestRival.meanDifference).toBeLessThan(0);
  expect(losses.guardTrips).toBe(0);
}, 180_000);

test('it finds where a poor policy loses, and a find can be played again by its number', async () => {
  const request = { ...QUICK, policy: ['random'], rival: ['hiku'], scenarios: 3, calls: 300 };
  const { policies, scenarios } = await hunt(request);
  const [worst] = policies[0].againstStock.trailsIn;
  const again = await hunt({ ...request, first: worst, scenarios: 1 });
  expect(again.scenarios).toEqual([scenarios[worst - 1]]);
});

test('stock alone is refused', async () => {
  await expect(hunt({ ...QUICK, policy: ['stock'] })).rejects.toThrow('another policy than stock');
});

test('a policy cannot be its own rival', async () => {
  await expect(hunt({ ...QUICK, policy: ['hiku'] })).rejects.toThrow('hiku is in both');
});
