import { clockWarnings } from '../../../live/compare/clock-skew';

/** Calls that wait for `waitMs`, run for 500 ms and are acknowledged 20 ms later. */
function outcomes(skewMs: number, waitMs: number) {
  const timing = { waitMs: Math.max(0, waitMs + skewMs), initMs: 0, runMs: 500 };
  return Array(3).fill({
    invoker: 2,
    timing,
    waitedMs: 0,
    placedAtMs: 0,
    completedAtMs: waitMs + 520,
  });
}

test.each([
  ['in step', 0, 30, []],
  ['a little ahead', 100, 30, []],
  ['ahead', 2020, 30, [[2, expect.stringMatching(/invoker 2.*about 2000 ms ahead/)]]],
  ['behind by more than the wait', -2000, 30, [[2, expect.stringMatching(/behind/)]]],
  ['behind by less than the wait', -500, 3000, [[2, expect.stringMatching(/behind/)]]],
])('a clock that is %s', (_, skewMs, waitMs, warnings) => {
  expect(clockWarnings(outcomes(skewMs, waitMs))).toEqual(warnings);
});
