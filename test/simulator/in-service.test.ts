import fc from 'fast-check';
import { aFunction, every, play } from '../support/played-calls';

const F = [aFunction('f')];
const F_AND_G = [aFunction('f'), aFunction('g')];

describe.each(['stock', 'fpc'])('under %s', (scheduler) => {
  test('a warm-up is played and not counted', async () => {
    const { results, delaysMs, usage } = await play(scheduler, F, [0, 5000], { warmUpMs: 4000 });
    expect(results.map(({ arrivedMs }) => arrivedMs)).toEqual([1000]);
    expect(delaysMs).toEqual([0]);
    // The health test's container holds 128 MB.
    expect(usage).toEqual({
      durationMs: 2000,
      containerStarts: 0,
      preparations: 0,
      unusedPreparations: 0,
      meanMemoryHeldMb: 384,
      memoryMb: 2048,
    });
  });

  test('memory is given back when a container expires, with no call to notice it', async () => {
    const platform = { idleTimeoutMs: 88_000 };
    const { usage, causes } = await play(scheduler, F, [0, 998_000], { platform, warmUpMs: 0 });
    expect(causes).toEqual(['first', 'expired']);
    expect(usage.containerStarts).toBe(2);
    // For about a tenth of the time it holds both containers.
    expect(usage.meanMemoryHeldMb).toBeCloseTo(38, -0.5);
  });

  test('cold starts have their causes', async () => {
    const invokers = [{ memoryMb: 256 }];
    const turns = [
      [0, 0],
      [20_000, 1],
      [40_000, 0],
    ];
    expect((await play(scheduler, F_AND_G, turns, { invokers })).causes).toEqual([
      'first',
      'first',
      'evicted',
    ]);
    const slow = [aFunction('f', { runMs: 5000 })];
    expect((await play(scheduler, slow, [0, 1500])).causes).toEqual(['first', 'busy']);
  });

  test('a stem cell saves the creation and not the init, and is replaced', async () => {
    const platform = { stemCells: [{ memoryMb: 256, count: 1 }] };
    const functions = [...F_AND_G, aFunction('h'), aFunction('large', { memoryMb: 512 })];
    const arrivals = [
      [0, 0],
      [100, 1],
      [5000, 2],
      [9000, 3],
    ];
    const { delaysMs, usage } = await play(scheduler, functions, arrivals, { platform });
    expect(delaysMs).toEqual([400, 1000, 400, 1000]);
    expect(usage.containerStarts).toBe(5);
  });

  test('callers of a shared action share no container', async () => {
    const { causes } = await play(scheduler, [aFunction('f', { callers: 3 })], every(3000, 30));
    expect(causes.filter((cause) => cause !== 'warm')).toEqual(['first', 'first', 'first']);
  });

  test('an update makes the containers useless', async () => {
    const functions = [aFunction('f', { meanUpdateEveryMs: 30_000 })];
    const { causes } = await play(scheduler, functions, every(3000, 1000));
    const cold = causes.filter((cause) => cause !== 'warm');
    expect(new Set(cold)).toEqual(new Set(['first']));
    expect(Math.abs(cold.length - 95)).toBeLessThan(30);
  });

  test("a crash is the action's own error, and costs the container", async () => {
    const functions = [aFunction('f', { crashShare: 1 })];
    const { results, causes, failures } = await play(scheduler, functions, [0, 5000]);
    expect(causes).toEqual(['first', 'destroyed']);
    expect(failures).toEqual(['none', 'none']);
    expect(results.map(({ isActionError }) => isActionError)).toEqual([true, true]);
  });

  test('a container in which a call has crashed gets no new one, though it runs others', async () => {
    const functions = [aFunction('f', { crashShare: 1, concurrency: 3, threads: 0 })];
    const { causes } = await play(scheduler, functions, [0, 1800, 2400]);
    expect(causes.map((cause) => cause === 'warm')).toEqual([false, true, false]);
  });

  test('an invoker in an outage gets no call', async () => {
    const invokers = [{}, { outages: { status: 'down', meanOnMs: 200_000, meanOffMs: 20_000 } }];
    const busy = [aFunction('f', { runMs: 3000, threads: 0 })];
    const { results } = await play(scheduler, busy, every(300, 8000), { invokers });
    expect(results.filter(({ invoker }) => invoker === 1).length).toBeLessThan(0.15 * 8000);
  });

  test.each([0, 1])(
    'a call on %d threads that is too long for its limit ends at it',
    async (threads) => {
      const { results, delaysMs } = await play(
        scheduler,
        [aFunction('f', { timeoutMs: 300, threads })],
        [0],
      );
      expect(results[0]).toMatchObject({ warmRunMs: 300, isActionError: true, failure: undefined });
      expect(delaysMs).toEqual([1000]);
    },
  );

  test('a call that others slow past its limit has failed, and is charged a minute', async () => {
    const functions = F_AND_G.map((spec) => ({ ...spec, timeoutMs: 1500 }));
    const invokers = [{ cores: 1 }];
    const { failures, delaysMs } = await play(
      scheduler,
      functions,
      [
        [0, 0],
        [0, 1],
      ],
      { invokers },
    );
    expect(failures).toEqual(['timeout', 'timeout']);
    expect(delaysMs).toEqual([60_000, 60_000]);
  });

  test('a restart loses the containers and the calls that were running', async () => {
    const invokers = [{ count: 2, restarts: { meanEveryMs: 300_000, downMs: 30_000 } }];
    const { results, causes } = await play(scheduler, F, every(1100, 3000), { invokers });
    const lost = results.filter(({ failure }) => failure === 'lost');
    expect(results).toHaveLength(3000);
    expect(lost.length).toBeGreaterThan(2);
    expect(new Set(lost.map(({ fctMs }) => Math.round(fctMs)))).toEqual(new Set([180_000]));
    expect(causes).toContain('destroyed');
  });
});

test('a container that is idle on another invoker is the cause "elsewhere"', async () => {
  const { causes } = await play('round-robin', F, [0, 5000], { invokers: [{ count: 2 }] });
  expect(causes).toEqual(['first', 'elsewhere']);
});

test('with every invoker down a call is refused, and one that was sent in time waits in the topic', async () => {
  const invokers = [{ restarts: { meanEveryMs: 100_000, downMs: 30_000 } }];
  const { results } = await play('stock', F, every(2000, 500), { invokers });
  const refused = results.filter(({ failure }) => failure === 'refused');
  expect(refused.length).toBeGreaterThan(10);
  expect(new Set(refused.map(({ fctMs, invoker }) => `${fctMs} ${invoker}`))).toEqual(
    new Set(['61000 -1']),
  );
  expect(results.some(({ failure, fctMs }) => !failure && fctMs > 20_000)).toBe(true);
});

test('only a policy that is asked pays for the plugin', async () => {
  const delayUnder = async (name) =>
    (await play(name, F, [0, 5000], { platform: { pluginMs: 7 } })).delaysMs[1];
  expect(await Promise.all(['stock', 'hashing', 'fpc', 'hiku'].map(delayUnder))).toEqual([
    0, 0, 0, 7,
  ]);
});

test("a classic invoker's stem cells take its memory, and FPC's do not", async () => {
  const options = {
    invokers: [{ memoryMb: 1024 }],
    platform: { stemCells: [{ memoryMb: 128, count: 4 }] },
  };
  const functions = ['f', 'g', 'h'].map((name) => aFunction(name));
  const arrivals = [0, 1, 2, 0].map((index, turn) => [20_000 * turn, index]);
  expect((await play('stock', functions, arrivals, options)).causes.at(-1)).toBe('evicted');
  expect((await play('fpc', functions, arrivals, options)).causes.at(-1)).toBe('warm');
});

// By then the health test's container has expired, so there is nothing to evict for it.
test('stem cells never keep the largest function out', async () => {
  const options = {
    invokers: [{ memoryMb: 512 }],
    platform: { stemCells: [{ memoryMb: 256, count: 2 }] },
  };
  const { failures } = await play('stock', [aFunction('f', { memoryMb: 512 })], [700_000], options);
  expect(failures).toEqual(['none']);
});

test('reactive stem cells grow with the cold starts that found none, and shrink again', async () => {
  const reactive = { minCount: 1, maxCount: 3, ttlMs: 120_000 };
  const platform = { stemCells: [{ memoryMb: 256, count: 1, reactive }], idleTimeoutMs: 0 };
  const burstsAt = (...timesMs) => timesMs.flatMap((atMs) => Array(4).fill(atMs));
  const quick = async (arrivals) => {
    const { delaysMs } = await play('stock', F, arrivals, {
      platform,
      invokers: [{ memoryMb: 4096 }],
    });
    return delaysMs.slice(-4).filter((ms) => ms === 400).length;
  };
  expect(await quick(burstsAt(0))).toBe(1);
  expect(await quick(burstsAt(0, 650_000))).toBe(3);
  expect(await quick(burstsAt(0, 1_250_000))).toBe(1);
});

test('every call ends exactly once, and none sooner than its own run, whatever goes wrong', async () => {
  const spec = fc.record({
    memoryMb: fc.constantFrom(128, 256, 512),
    runMs: fc.constantFrom(5, 300, 8000),
    threads: fc.constantFrom(0, 1, 4),
    concurrency: fc.constantFrom(1, 1, 3),
    callers: fc.constantFrom(1, 2),
    timeoutMs: fc.constantFrom(400, 60_000),
    crashShare: fc.constantFrom(0, 0.3),
    meanUpdateEveryMs: fc.constantFrom(5000, 1e9),
    blackbox: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.constantFrom('stock', 'hiku-hold', 'earliest-finish-hold', 'fpc', 'fpc-tuned'),
    fc.tuple(spec, spec, spec),
    fc.array(fc.tuple(fc.nat(60_000), fc.nat(2)), { minLength: 1, maxLength: 120, size: 'max' }),
    fc.record({
      count: fc.constantFrom(1, 3),
      memoryMb: fc.constantFrom(512, 1024),
      sharedHostCores: fc.constantFrom(undefined, 2),
    }),
    fc.constantFrom(
      undefined,
      { meanEveryMs: 20_000, downMs: 3000 },
      { meanEveryMs: 30_000, downMs: 15_000 },
    ),
    async (scheduler, specs, arrivals, group, restarts) => {
      const functions = specs.map((own, index) => aFunction(`f${index}`, own));
      const platform = {
        stemCells: [{ memoryMb: 256, count: 2 }],
        removeMs: 300,
        resumeMs: 50,
        fpc: { pullMs: 5, requestMs: 20 },
      };
      const sorted = arrivals.toSorted((a, b) => a[0] - b[0]);
      const invokers = [{ ...group, cores: 2, restarts }];
      const { results, delaysMs, usage } = await play(scheduler, functions, sorted, {
        invokers,
        platform,
      });
      expect(results.map(({ callId }) => Number(callId))).toEqual(sorted.map((_, index) => index));
      expect(Math.min(...delaysMs)).toBeGreaterThanOrEqual(0);
      expect(usage.containerStarts).toBeGreaterThanOrEqual(
        results.filter(({ cold }) => cold).length,
      );
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 150 });
});
