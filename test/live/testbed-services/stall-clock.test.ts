import { StallClock } from '../../../live/testbed-services/stall-clock';

/** Over ten seconds, with a sample at each. */
function stalledMsOf(activeAt: (second: number) => string[], progressAtSecond = 0): number {
  const clock = new StallClock();
  for (let second = 0; second <= 10; second++) {
    const awaited = second < progressAtSecond ? 'kafka' : 'invoker';
    clock.add({ atMs: 1000 * second, awaited, activeIds: activeAt(second) });
  }
  return clock.stalledMs;
}

test.each<[string, (second: number) => string[], number]>([
  ['sleeping containers', () => [], 10_000],
  ['containers that wake now and then', (second) => [`invoker-${second % 2}`], 10_000],
  ['a container that is busy starting', () => ['invoker-1'], 0],
  ['one that is busy for 4 s', (second) => (second <= 4 ? ['invoker-1'] : []), 6000],
])('the stall of %s', (_title, activeAt, expectedMs) => {
  expect(stalledMsOf(activeAt)).toBe(expectedMs);
});

test('progress starts the count anew', () => {
  expect(stalledMsOf(() => [], 7)).toBe(3000);
});
