import { chargedFctMs } from '../../../core/episodes/call-result';
import { compareRuns } from '../../../evaluation/comparison';
import { objectionTo } from '../../../evaluation/gate';
import { PolicyTally } from '../../../evaluation/tallies/policy-tally';

const RUN_MS = 100;
const call = (delayMs, more = {}) => {
  return { functionName: 'f', fctMs: RUN_MS + delayMs, warmRunMs: RUN_MS, cold: false, ...more };
};
const failed = (failure = 'refused') => call(0, { fctMs: chargedFctMs(1, RUN_MS), failure });

function figuresOf(episodes, usages = []) {
  const tally = new PolicyTally();
  episodes.forEach((calls, episode) => {
    for (const one of calls) tally.add(one);
    tally.endEpisode(usages[episode]);
  });
  return tally.figures();
}

function compare(callsByPolicy, episodes) {
  const policies = Object.keys(callsByPolicy).map((name) => ({ name }));
  return compareRuns(async ({ name }) => callsByPolicy[name], { policies, episodes });
}

test('the figures of two episodes, worked by hand', () => {
  const cold = (coldCause) => call(900, { cold: true, coldCause });
  const usage = { containerStarts: 3, memoryMb: 1000 };
  const figures = figuresOf(
    [
      [call(0), cold('first'), call(100, { isActionError: true })],
      [cold('evicted'), failed('lost')],
    ],
    [
      { ...usage, durationMs: 1000, meanMemoryHeldMb: 800, guardTrips: 2 },
      { ...usage, durationMs: 3000, meanMemoryHeldMb: 400 },
    ],
  );
  expect(figures).toMatchObject({
    calls: 5,
    meanDelayMs: (900 + 100 + 900 + 60_000) / 5,
    p95DelayMs: 60_000,
    meanSlowdown: (1 + 10 + 2 + 10 + 601) / 5,
    coldStarts: 2,
    coldStartRate: 3 / 5,
    coldStartsByCause: { first: 1, evicted: 1, busy: 0 },
    failedCalls: 1,
    failedCallsByCause: { lost: 1, refused: 0 },
    actionErrors: 1,
    containerStarts: 6,
    meanMemoryHeldMb: 500,
    memoryHeldShare: 0.5,
    guardTrips: 2,
  });
});

test('what a run cannot know is null', () => {
  expect(figuresOf([[call(5, { warmRunMs: undefined, cold: true })]])).toMatchObject({
    meanFctMs: 105,
    meanDelayMs: null,
    p99DelayMs: null,
    meanSlowdown: null,
    coldStartsByCause: null,
    containerStarts: null,
    guardTrips: null,
    meanMemoryHeldMb: null,
  });
});

test.each([
  ['in the same episode', [[call(500_000), failed(), failed()]]],
  ['in an episode where none completes', [[call(500_000)], [failed(), failed()]]],
  ['in a calm episode', [[call(999_990)], [call(10), failed(), failed()]]],
])('calls that fail %s lower no mean of a collapsed cluster', (_, episodes) => {
  expect(figuresOf(episodes)).toMatchObject({
    meanFctMs: expect.closeTo(500_100),
    meanDelayMs: expect.closeTo(500_000),
    meanSlowdown: expect.closeTo(5001),
  });
});

test('dropping the cold calls lowers neither the cold starts nor the mean of a function', async () => {
  const [warm, cold] = [call(200_000), call(200_000, { cold: true })];
  const { policies, fairness } = await compare({ stock: [warm, cold], mine: [warm, failed()] }, 1);
  expect(policies[1]).toMatchObject({ coldStartRate: 0.5, relativeDelayDifference: 0 });
  expect(fairness.functions[0].percentOfReference.mine).toBe(100);
});

test('the gate objects to a faster policy that fails more calls', async () => {
  const comparison = await compare(
    { stock: [call(90_000), call(90_000)], mine: [call(1), failed()] },
    5,
  );
  expect(comparison.policies[1].relativeDifferenceInterval.high).toBeLessThan(0);
  expect(objectionTo(comparison, 5)).toBe('5 more of its calls failed');
});

test('the gate objects to a faster policy that trips the guard more often', async () => {
  const comparison = await compare({ stock: [call(90_000)], mine: [call(1)] }, 5);
  const withTrips = (...trips) => ({
    ...comparison,
    policies: comparison.policies.map((row, index) => ({ ...row, guardTrips: trips[index] })),
  });
  expect(objectionTo(withTrips(1, 1), 5)).toBeUndefined();
  expect(objectionTo(withTrips(0, 1), 5)).toBe('it trips the guard more often');
});

test('dropping a backlog does not beat working it off', async () => {
  const stock = [call(1000), call(400_000), call(900_000)];
  const { policies } = await compare({ stock, mine: [call(1000), failed(), failed()] }, 1);
  expect(policies.map(({ meanDelayMs }) => Math.round(meanDelayMs))).toEqual([433_667, 600_333]);
  expect(policies[1].meanFctMs).toBeCloseTo(policies[1].meanDelayMs + RUN_MS);
});
