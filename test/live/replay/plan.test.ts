import { planWarmUp } from '../../../live/replay/plan';
import { SMALL_TESTBED } from '../../support/real-runs';

test('a warm-up is short, and still calls a function that comes late', () => {
  const { functions } = SMALL_TESTBED;
  const arrivals = [
    [1000, 0],
    [9000, 0],
    [16_000, 0],
    [20_000, 1],
    [21_000, 1],
  ].map(([atMs, functionIndex]) => ({ atMs, functionIndex }));
  const { calls } = planWarmUp(SMALL_TESTBED, { draw: () => ({ functions, arrivals }) }, 1);
  expect(calls.map(({ atMs, spec }) => [atMs, spec.name])).toEqual([
    [1000, 'f200'],
    [5000, 'f400'],
    [9000, 'f200'],
  ]);
});
