import { planCalls, planWarmUp } from '../../../live/replay/plan';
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

test("only the first episode's warm-up is sent, and it does not count toward the calls", () => {
  const arrivals = [900, 1000, 2000].map((atMs) => ({ atMs, functionIndex: 0 }));
  const draw = () => ({ functions: SMALL_TESTBED.functions, arrivals, warmUpMs: 1000 });
  const { calls, warmUpMs } = planCalls(SMALL_TESTBED, { draw }, 1, 3);
  expect(warmUpMs).toBe(1000);
  expect(calls.map(({ atMs }) => atMs)).toEqual([900, 1000, 2000, 31_000]);
});

test('a warm-up begins at a quarter of its rate, and has all of it after 45 s', () => {
  const arrivals = Array.from({ length: 610 }, (_, call) => ({
    atMs: 100 * call,
    functionIndex: 0,
  }));
  const draw = () => ({ functions: SMALL_TESTBED.functions, arrivals, warmUpMs: 60_000 });
  const { calls } = planCalls(SMALL_TESTBED, { draw }, 1, 1);
  expect(calls.filter(({ atMs }) => atMs < 2000)).toHaveLength(5);
  expect(calls.filter(({ atMs }) => atMs >= 45_000)).toHaveLength(160);
});

test('a call keeps the run time that its trace gave it', () => {
  const arrivals = [{ atMs: 0, functionIndex: 0, runFactor: 7 }];
  const draw = () => ({ functions: SMALL_TESTBED.functions, arrivals });
  expect(planCalls(SMALL_TESTBED, { draw }, 1, 1).calls[0].factor).toBe(7);
});
