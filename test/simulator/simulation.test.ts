import fc from 'fast-check';
import { controllerMessageSchema } from '../../core/protocol/controller-messages';
import { hostSampleSchema } from '../../core/protocol/host-sample';
import { HEURISTICS } from '../../core/registry/policies';
import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { Episode } from '../../simulator/episode';
import { scenarioSchema } from '../../workloads/scenario';

const NO_DELAYS = { dispatchMs: 0, pluginMs: 0, ackMs: 0, resumeMs: 0, removeMs: 0 };

function aFunction(name, overrides = {}) {
  const times = { runMs: 1000, createMs: 600, initMs: 400 };
  return { name, memoryMb: 256, ...times, threads: 1, variation: 0, ...overrides };
}

/** `arrivals` are [time, function]. Results come in order of arrival. */
async function simulate(functions, arrivals, options = {}) {
  const { invoker, platform, policy = 'hashing', seed = 1 } = options;
  const cluster = scenarioSchema.parse({
    version: 1,
    name: 'test',
    invokers: [{ count: 1, cores: 8, memoryMb: 2048, ...invoker }],
    functions,
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
    platform: { ...NO_DELAYS, ...platform },
  });
  const events = [];
  const simulation = new Episode({
    cluster,
    workload: {
      functions,
      arrivals: arrivals.map(([atMs, functionIndex = 0]) => ({ atMs, functionIndex })),
    },
    policy: HEURISTICS.find(({ name }) => name === policy).create(new Random(seed)),
    random: new Random(seed),
    onEvent: (event, atMs) => events.push({ event, atMs }),
  });
  const results = (await simulation.run()).sort((a, b) => a.arrivedMs - b.arrivedMs);
  const times = results.map(({ fctMs }) => Math.round(fctMs));
  return { results, times, events, view: simulation.view };
}

function poissonArrivals(perSecond, seconds, functionCount, random) {
  const arrivals = [];
  for (
    let atMs = 0;
    atMs < 1000 * seconds;
    atMs -= (1000 / perSecond) * Math.log(random.uniform())
  ) {
    arrivals.push([atMs, random.index(functionCount)]);
  }
  return arrivals;
}

describe('an invoker', () => {
  test('starts cold, runs warm, resumes a paused container and forgets an old one', async () => {
    const platform = { dispatchMs: 15, resumeMs: 48 };
    const arrivals = [[0], [5000], [20_000], [700_000]];
    const { times } = await simulate([aFunction('f')], arrivals, { platform });
    expect(times).toEqual([2015, 1015, 1063, 2015]);
  });

  test('makes start-up compete with running calls for CPU', async () => {
    const functions = [aFunction('long', { runMs: 5000 }), aFunction('new', { threads: 0 })];
    const { times } = await simulate(functions, [[0], [2000, 1]], { invoker: { cores: 1 } });
    expect(times).toEqual([1000 + 5000 + 1000, 2 * 1000 + 1000]);
  });

  test('gives CPU in proportion to the memory limits', async () => {
    const functions = [aFunction('large', { memoryMb: 512 }), aFunction('small')];
    const arrivals = [[0], [0, 1], [9000], [9000.001, 1]];
    const { times } = await simulate(functions, arrivals, { invoker: { cores: 1 } });
    expect(times.slice(2)).toEqual([1500, 2000]);
  });

  test('creates a limited number of containers at once', async () => {
    const platform = { parallelRuns: 2 };
    const { times } = await simulate([aFunction('f')], [[0], [0], [0]], { platform });
    expect(times).toEqual([2000, 2000, 2600]);
  });

  test('serves its run buffer in order, so a call misses the container it could reuse', async () => {
    const functions = ['a', 'b'].map((name) => aFunction(name, { memoryMb: 512 }));
    const arrivals = [[0], [10, 1], [20]];
    const { results, times } = await simulate(functions, arrivals, { invoker: { memoryMb: 512 } });
    expect(times).toEqual([2000, 3990, 5980]);
    expect(results.map(({ cold }) => cold)).toEqual([true, true, true]);
  });

  test('varies the run time from call to call around its mean', async () => {
    const arrivals = Array.from({ length: 2000 }, (_, index) => [9000 * index]);
    const { times } = await simulate([aFunction('f', { variation: 0.2 })], arrivals);
    const warm = times.slice(1);
    expect(mean(warm) / 1000).toBeCloseTo(1, 1);
    expect(Math.sqrt(mean(warm.map((ms) => (ms / 1000 - 1) ** 2)))).toBeCloseTo(0.2, 1);
  });
});

test('start-up feeds on itself: past some load, calls that only sleep take many times longer', async () => {
  const functions = Array.from({ length: 10 }, (_, index) =>
    aFunction(`f${index}`, { threads: 0, runMs: 4000, memoryMb: index < 4 ? 256 : 512 }),
  );
  const meanMsAt = async (perSecond) => {
    const arrivals = poissonArrivals(perSecond, 300, 10, new Random(1));
    const { times } = await simulate(functions, arrivals, { invoker: { count: 4, cores: 0.3 } });
    return mean(times);
  };
  expect(await meanMsAt(0.5)).toBeLessThan(6000);
  expect(await meanMsAt(2.8)).toBeGreaterThan(20_000);
});

describe('what the scheduler is told', () => {
  const functions = [aFunction('a', { variation: 0.3 }), aFunction('b', { memoryMb: 512 })];
  const arrivals = poissonArrivals(3, 30, 2, new Random(2));
  const options = { invoker: { count: 3, cores: 2 }, policy: 'static-rank' };

  test('is valid in the protocol of the plugin and the collectors', async () => {
    const { events } = await simulate(functions, arrivals, options);
    const ofType = (...types) => events.map((e) => e.event).filter((e) => types.includes(e.type));
    const ofController = ofType('invokers', 'arrived', 'placed', 'completed');
    expect(ofController).toHaveLength(1 + 3 * arrivals.length);
    ofController.forEach((event, index) => {
      expect(controllerMessageSchema.parse(event)).toEqual({ ...event, seq: index + 1 });
    });
    expect(ofType('sample').length).toBeGreaterThan(60);
    for (const sample of ofType('sample')) expect(hostSampleSchema.parse(sample)).toEqual(sample);
  });

  test('includes samples only after their delay', async () => {
    const platform = { sampleDelayMs: 2000 };
    const busy = [aFunction('f', { runMs: 9000 })];
    const { events } = await simulate(busy, [[0]], { policy: 'static-rank', platform });
    const { atMs } = events.find(({ event }) => event.metrics?.cpu_kernel > 0);
    expect(atMs).toBeGreaterThan(2000);
    expect(atMs).toBeLessThan(3000);
  });

  test.each([true, false])('lets it learn a profile, with timing records: %s', async (flag) => {
    const apart = Array.from({ length: 4 }, (_, index) => [8000 * index]);
    const options = { policy: 'earliest-finish', platform: { timingRecords: flag } };
    const { view } = await simulate([aFunction('f')], apart, options);
    const [[, profile]] = view.profiles.entries();
    expect(profile).toMatchObject({ runMs: 1000, startMs: flag ? 1000 : 2000 });
  });

  test('depends on the seed alone', async () => {
    const run = (seed) => simulate(functions, arrivals, { ...options, seed });
    const [first, again, other] = await Promise.all([run(1), run(1), run(2)]);
    expect(again.events).toEqual(first.events);
    expect(other.times).not.toEqual(first.times);
  });
});

test('under any load every call ends once, no sooner than it could alone', () => {
  const functions = [
    aFunction('a', { memoryMb: 128, threads: 4 }),
    aFunction('b', { memoryMb: 512, createMs: 0 }),
    aFunction('c', { memoryMb: 384, threads: 0 }),
  ];
  const arrivalsArbitrary = fc.array(fc.tuple(fc.nat(8000), fc.nat(2)), { size: 'large' });
  const policyArbitrary = fc.constantFrom(...HEURISTICS.map(({ name }) => name));
  return fc.assert(
    fc.asyncProperty(arrivalsArbitrary, policyArbitrary, async (arrivals, policy) => {
      arrivals.sort(([a], [b]) => a - b);
      const invoker = { count: 2, cores: 1.5, memoryMb: 640 };
      const platform = { dispatchMs: 15, ackMs: 13, removeMs: 300 };
      const { results, view } = await simulate(functions, arrivals, { invoker, platform, policy });
      expect(results.map(({ arrivedMs }) => arrivedMs)).toEqual(arrivals.map(([atMs]) => atMs));
      expect(results.every(({ fctMs, cold }) => fctMs >= (cold ? 1414 : 1014))).toBe(true);
      expect([0, 1].map((id) => view.invokers.get(id).unreservedMb)).toEqual([640, 640]);
    }),
    { seed: 1, numRuns: 60 },
  );
});
