import { ObjectiveTally } from '../../../evaluation/tallies/objectives';

/** Student's t for one degree of freedom. */
const T = 12.7062;

function figuresOf(...episodes) {
  const tally = new ObjectiveTally();
  for (const calls of episodes) {
    for (const call of calls) tally.add({ functionName: 'f', ...call });
    tally.endEpisode();
  }
  return tally.figures();
}

const missing = (missed, more = {}) =>
  Array.from({ length: 100 }, (_, at) => ({ fctMs: at < missed ? 2 : 1, deadlineMs: 1, ...more }));

test('the intervals of two episodes, worked by hand', () => {
  const run = (replicas) => ({ run: { replicas, invokers: 2 }, energyJoules: 3600 * replicas });
  const figures = figuresOf(missing(49, run(9)), missing(51, run(11)));
  const around = (centre) => ({
    low: expect.closeTo(centre / Math.exp(T / 10)),
    high: expect.closeTo(centre * Math.exp(T / 10)),
  });
  expect(figures).toMatchObject({
    deadlineMissRate: 0.5,
    deadlineMissRateInterval: {
      low: expect.closeTo(0.5 - T / 100, 4),
      high: expect.closeTo(0.5 + T / 100, 4),
    },
    energyKwh: expect.closeTo(1),
    energyIntervalKwh: around(1),
    meanReplicas: 10,
    meanReplicasInterval: around(10),
    meanInvokersInterval: { low: 2, high: 2 },
  });
});

test("a share's interval stays within 0 and 1", () => {
  expect(figuresOf(missing(0), missing(90)).deadlineMissRateInterval).toEqual({ low: 0, high: 1 });
});

test('an episode without deadlines leaves the rate and its interval finite', () => {
  const figures = figuresOf(missing(10), [{ fctMs: 1 }], missing(10));
  expect(figures.deadlineMissRateInterval).toEqual({
    low: expect.closeTo(0.1),
    high: expect.closeTo(0.1),
  });
});

test('one episode has no interval, and a measure that is absent has no field', () => {
  const figures = figuresOf(missing(10));
  expect(figures.deadlineMissRateInterval).toBeNull();
  expect(figures).not.toHaveProperty('energyIntervalKwh');
});
