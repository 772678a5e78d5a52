import { CallsInFlight } from '../../../training/rounds/calls-in-flight';
import { advantagesOf } from '../../../training/rounds/advantages';

const call = (callId, arrivedMs, fctMs, causedDelayMs = 0) => {
  return { callId, arrivedMs, fctMs, causedDelayMs };
};
const runOf = (...calls) => ({
  calls,
  decisions: calls.map(({ callId, arrivedMs }) => ({ callId, atMs: arrivedMs })),
});

test('a decision is charged its own time and the delay it causes, against the other runs', () => {
  const runs = [
    runOf(call('a', 0, 1000, 2000), call('b', 5000, 1000)),
    runOf(call('b', 5000, 4000), call('a', 0, 2000)),
  ];
  const { advantages } = advantagesOf(runs, { clusterShare: 0, horizon: 1 });
  // The differences are 1 s and 3 s, whose root mean square is the unit.
  expect(advantages.map((run) => Array.from(run, (value) => value * Math.sqrt(5)))).toEqual([
    [expect.closeTo(-1), expect.closeTo(3)],
    [expect.closeTo(-3), expect.closeTo(1)],
  ]);
});

test('a decision is not charged for the backlog that its run already had', () => {
  const runs = [
    runOf(call('a', 0, 9000), call('b', 1000, 500)),
    runOf(call('a', 0, 500), call('b', 1000, 500)),
  ];
  const [ofSlowRun] = advantagesOf(runs, { clusterShare: 1, horizon: 1 }).advantages;
  expect(ofSlowRun[0]).toBeLessThan(-1);
  expect(ofSlowRun[1]).toBeCloseTo(0);
});

test('the calls in flight are integrated with an exponential discount, from any moment', () => {
  const between = (fromMs, toMs) => 1000 * (Math.exp(-fromMs / 1000) - Math.exp(-toMs / 1000));
  const inFlight = new CallsInFlight([call('a', 0, 3000), call('b', 1000, 500)], 1000);
  expect([0, 1200, 4000].map((atMs) => inFlight.from(atMs))).toEqual([
    { count: 0, discountedMs: expect.closeTo(between(0, 3000) + between(1000, 1500), 6) },
    { count: 2, discountedMs: expect.closeTo(between(0, 1800) + between(0, 300), 6) },
    { count: 0, discountedMs: 0 },
  ]);
});
