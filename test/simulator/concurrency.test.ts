import { Hashing } from '../../core/policies/hashing';
import { Random } from '../../lib/random';
import { Episode } from '../../simulator/episode';
import { scenarioSchema } from '../../workloads/scenario';

/** The completion times of calls that come at `timesMs`, with a * for one that counts as cold. */
async function simulate(timesMs, spec, platform = {}) {
  const times = { runMs: 1000, createMs: 600, initMs: 400, threads: 0, variation: 0 };
  const cluster = scenarioSchema.parse({
    ...{ version: 1, name: 'test', invokers: [{ count: 1, cores: 8, memoryMb: 640 }] },
    functions: [{ name: 'f', memoryMb: 256, ...times, ...spec }],
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
    platform: { dispatchMs: 0, pluginMs: 0, ackMs: 0, resumeMs: 50, ...platform },
  });
  const arrivals = timesMs.map((atMs) => ({ atMs, functionIndex: 0 }));
  const random = new Random(1);
  const workload = { functions: cluster.functions, arrivals };
  const results = await new Episode({
    cluster,
    workload,
    policy: new Hashing(random),
    random,
  }).run();
  return results
    .sort((a, b) => Number(a.callId) - Number(b.callId))
    .map(({ fctMs, cold }) => `${Math.round(fctMs)}${cold ? '*' : ''}`);
}

test('a call joins a container that is starting, waits for it, and does not count as cold', async () => {
  expect(await simulate([0, 300, 1500], { concurrency: 3 })).toEqual(['2000*', '1700', '1000']);
});

test('a call past the limit starts another container', async () => {
  expect(await simulate([0, 0, 0], { concurrency: 2 })).toEqual(['2000*', '2000', '2000*']);
});

test('a paused container is resumed once, and a busy one is never paused', async () => {
  const times = await simulate([0, 20_000, 20_010, 20_500], { concurrency: 3 });
  expect(times).toEqual(['2000*', '1050', '1040', '1000']);
});

test("the invoker's intake grows with the limit", async () => {
  const times = await simulate(Array(100).fill(0), { concurrency: 100 });
  expect(times).toEqual(['2000*', ...Array(99).fill('2000')]);
});

test('stem cells take the room of a container, but never that of the only one', async () => {
  expect(await simulate([0, 0], {})).toEqual(['2000*', '2000*']);
  expect(await simulate([0, 0], {}, { stemCellMb: 640 })).toEqual(['2000*', '3000']);
});
