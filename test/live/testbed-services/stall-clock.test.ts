import { StallClock } from '../../../live/testbed-services/stall-clock';

/** Ten samples, a second apart. */
function stalledMsOf({ usedCores = 0.05, idleCores = 1, awaitedAt = (_second: number) => 'a' }) {
  const clock = new StallClock();
  for (let second = 0; second <= 10; second++) {
    const atMs = 1000 * second;
    const cpuTimesMs = new Map([
      ['waiting', 0],
      ['other', usedCores * atMs],
    ]);
    clock.add({ atMs, awaited: awaitedAt(second), cpuTimesMs, hostIdleMs: idleCores * atMs });
  }
  return clock.stalledMs;
}

test.each([
  ['idle containers on a host with CPU to spare', {}, 10_000],
  ['a container that is busy starting', { usedCores: 0.8 }, 0],
  ['containers that get no CPU on a full host', { idleCores: 0.02 }, 0],
  ['progress after 7 s', { awaitedAt: (second: number) => (second < 7 ? 'a' : 'b') }, 3000],
])('the stall of %s', (_title, situation, expectedMs) => {
  expect(stalledMsOf(situation)).toBe(expectedMs);
});
