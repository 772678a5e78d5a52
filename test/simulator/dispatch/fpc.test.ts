import { openWhiskSchedulerNamed } from '../../../core/registry/openwhisk-schedulers';
import { containersToAdd } from '../../../simulator/dispatch/pull/scaling';
import { aFunction, every, play } from '../../support/played-calls';

const F = [aFunction('f')];
const F_AND_G = [aFunction('f'), aFunction('g')];

// Each count was worked out by hand from that release's SchedulingDecisionMaker.
test.each([
  // queued, stale, active, starting, duration, concurrency, then 2.0.0 and ef725a6
  [5, 5, 0, 0, 1000, 1, 1, 1],
  [0, 0, 0, 0, 1000, 1, 0, 0],
  [5, 0, 0, 1, undefined, 1, 0, 0],
  [5, 4, 0, 1, undefined, 1, 3, 3],
  [9, 8, 1, 0, undefined, 4, 2, 8],
  [3, 2, 1, 1, 1000, 1, 1, 2],
  [20, 20, 1, 0, 10, 1, 2, 2],
  [20, 0, 1, 0, 10, 1, 1, 1],
  [9, 0, 1, 0, 10, 1, 0, 0],
  [6, 0, 2, 0, 1000, 1, 4, 4],
  [7, 1, 0, 3, 1000, 1, 1, 4],
  [2, 1, 1, 5, 1000, 1, 0, 0],
])(
  '%d calls, %d stale, with %d active and %d starting, at %s ms and concurrency %d',
  (
    queuedCalls,
    staleCalls,
    activeContainers,
    startingContainers,
    durationMs,
    concurrency,
    ...counts
  ) => {
    const queue = {
      queuedCalls,
      staleCalls,
      activeContainers,
      startingContainers,
      durationMs,
      concurrency,
      staleThresholdMs: 100,
    };
    expect(['2.0.0', 'ef725a6'].map((release) => containersToAdd(queue, release))).toEqual(counts);
  },
);

test('a call goes to the first container that asks, and the one started for it is destroyed unused', async () => {
  const functions = [aFunction('f', { runMs: 300 })];
  const { delaysMs, causes, usage } = await play('fpc', functions, [0, 5000, 5000, 30_000]);
  expect(causes).toEqual(['first', 'warm', 'warm', 'warm']);
  expect(delaysMs).toEqual([1000, 0, 300, 0]);
  expect(usage.containerStarts).toBe(2);
  // Two containers for 11 of the 30 s, and one for the rest, beside the health test's.
  expect(usage.meanMemoryHeldMb).toBeCloseTo(128 + 256 * (1 + 10.6 / 30.3), -1);
});

test('a paused container returns only by a check, a request and a resume', async () => {
  const platform = { resumeMs: 48, fpc: { requestMs: 20, pullMs: 5 } };
  // The container pauses at 12 s. The queue's checks stop 20 s later, and start anew with a call.
  expect((await play('fpc', F, [0, 11_930], { platform })).delaysMs[1]).toBe(5);
  expect((await play('fpc', F, [0, 15_030], { platform })).delaysMs[1]).toBe(70 + 20 + 48 + 5);
  expect((await play('fpc', F, [0, 40_030], { platform })).delaysMs[1]).toBe(20 + 48 + 5);
});

test('an idle container locks its memory until it pauses, which the tuning shortens', async () => {
  const waitUnder = async (name) =>
    (
      await play(
        name,
        F_AND_G,
        [
          [0, 0],
          [2000, 1],
        ],
        { invokers: [{ memoryMb: 256 }] },
      )
    ).delaysMs[1];
  // The scheduler hears of the room up to a second later.
  expect(Math.abs((await waitUnder('fpc')) - 11_550)).toBeLessThanOrEqual(550);
  expect(Math.abs((await waitUnder('fpc:pause-grace-ms=1000')) - 2550)).toBeLessThanOrEqual(550);
});

test('an action that gets no room loses its calls after 60 to 70 s', async () => {
  const arrivals = [...every(5000, 30).map((atMs) => [atMs, 0]), [2500, 1]].sort(
    (a, b) => a[0] - b[0],
  );
  const { results } = await play('fpc', F_AND_G, arrivals, { invokers: [{ memoryMb: 256 }] });
  const failed = results.filter(({ failure }) => failure);
  expect(failed).toMatchObject([{ functionName: 'g', failure: 'dropped', invoker: -1 }]);
  expect(failed[0].fctMs).toBeGreaterThanOrEqual(61_000);
  expect(failed[0].fctMs).toBeLessThanOrEqual(70_100);
});

test('a queue of 10,000 calls refuses more', async () => {
  const functions = [aFunction('f', { runMs: 1 })];
  const { failures } = await play('fpc', functions, Array(10_005).fill(0));
  expect(failures.filter((failure) => failure === 'refused')).toHaveLength(5);
});

test('new containers leave out the last tenth of the invokers, in the order of their keys', async () => {
  const functions = Array.from({ length: 200 }, (_, index) => aFunction(`f${index}`));
  const arrivals = functions.map((_, index) => [20_000 * index, index]);
  const usedUnder = async (name) => {
    const { results } = await play(name, functions, arrivals, { invokers: [{ count: 11 }] });
    return [...new Set(results.map(({ invoker }) => invoker))].sort((a, b) => a - b);
  };
  expect(await usedUnder('fpc')).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 10]);
  expect(await usedUnder('fpc:fraction=1')).toHaveLength(11);
});

test('an initialised container takes as many calls as its concurrency', async () => {
  const functions = [aFunction('f', { concurrency: 3, threads: 0 })];
  const { delaysMs, usage } = await play('fpc', functions, [0, 5000, 5000, 5000]);
  expect(delaysMs).toEqual([1000, 0, 0, 0]);
  expect(usage.containerStarts).toBe(1);
});

test('tagged invokers are kept for the actions that require them', async () => {
  const functions = [aFunction('f'), aFunction('g', { requires: ['gpu'] })];
  const invokers = [{ count: 3, tags: ['gpu'] }, {}];
  const { results } = await play(
    'fpc',
    functions,
    [
      [0, 0],
      [0, 1],
    ],
    { invokers },
  );
  expect(results.map(({ invoker }) => invoker === 3)).toEqual([true, false]);
});

test('settings come after the name, and over the tuned ones', () => {
  const { name, fpc } = openWhiskSchedulerNamed('FPC-tuned:stale-threshold-ms=70');
  expect(name).toBe('fpc-tuned:staleThresholdMs=70');
  expect(fpc).toEqual({ ...openWhiskSchedulerNamed('fpc-tuned').fpc, staleThresholdMs: 70 });
  expect(() => openWhiskSchedulerNamed('fpc:grace=1')).toThrow(/no setting "grace"; use stale/);
  expect(() => openWhiskSchedulerNamed('fpc:fraction=0')).toThrow(/fraction/);
  expect(openWhiskSchedulerNamed('fpc:mine.onnx')).toBeUndefined();
});
