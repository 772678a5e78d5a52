import { machineFactsOf, readCollectorConfig } from '../../collector/config';

const factsOf = (variables) => machineFactsOf(readCollectorConfig(variables));

test('a collector declares only what its variables say', () => {
  expect(factsOf({ WHISKRANK_ZONE: '' })).toBeUndefined();
  const variables = { WHISKRANK_HARDWARE: 'gpu', WHISKRANK_BUSY_WATTS: '250.5' };
  expect(factsOf(variables)).toEqual({ hardware: 'gpu', busyWatts: 250.5 });
});

test.each([
  [{ WHISKRANK_ZONE: 'eu west' }, /WHISKRANK_ZONE: use up to 64/],
  [{ WHISKRANK_PRICE: '-1' }, /WHISKRANK_PRICE/],
  [{ WHISKRANK_IDLE_WATTS: '90', WHISKRANK_BUSY_WATTS: '40' }, /must not be below/],
])('%j is refused', (variables, reason) => {
  expect(() => factsOf(variables)).toThrow(reason);
});
