import { ruleNamed } from '../../core/registry/policies';
import { ObjectiveTally } from '../../evaluation/tallies/objectives';
import { Random } from '../../lib/random';
import { Episode } from '../../simulator/episode';
import { scenarioSchema } from '../../workloads/scenario';

const size = { count: 1, cores: 2, memoryMb: 256 };
const times = { memoryMb: 256, runMs: 1000, createMs: 400, initMs: 100, threads: 1, variation: 0 };
const scenario = {
  version: 1,
  name: 'two-classes',
  invokers: [
    { ...size, count: 3, machine: { node: 'a', idleWatts: 10, busyWatts: 50 } },
    { ...size, tags: ['gpu'], machine: { hardware: 'gpu' } },
    { ...size, machine: { node: 'b' } },
  ],
  functions: [
    { name: 'plain', ...times, deadlineMs: 1200 },
    {
      ...{ name: 'detect', ...times, requires: ['gpu'], qos: 'high' },
      hardware: { gpu: { runMs: 100, startMs: 3000, energyJoules: 7 } },
    },
  ],
  traffic: { windowMinutes: 1, msPerMinute: 1000, calls: { min: 1, max: 9 } },
  platform: { dispatchMs: 0, pluginMs: 0 },
};

test('times, energy, deadlines and nodes follow from the hardware that a call ran on', async () => {
  const cluster = scenarioSchema.parse(scenario);
  const arrivals = [0, 5000].flatMap((atMs) =>
    [0, 1].map((functionIndex) => ({ atMs, functionIndex })),
  );
  const calls = await new Episode({
    cluster,
    workload: { functions: cluster.functions, arrivals },
    policy: ruleNamed('least-connections').create(),
    random: new Random(1),
  }).run();
  expect(calls.map((call) => [call.fctMs, call.deadlineMs, call.energyJoules])).toEqual([
    [1500, 1200, 20],
    [3100, 2000, 7],
    [100, 2000, 7],
    [1000, 1200, 20],
  ]);
  const tally = new ObjectiveTally();
  for (const call of calls) tally.add(call);
  tally.endEpisode();
  expect(tally.figures()).toEqual({
    // One episode shows no spread.
    ...{ deadlineMissRateInterval: null, energyIntervalKwh: null, nodesUsedShareInterval: null },
    deadlineMissRate: 0.5,
    deadlines: ['detect', 'plain'].map((name) => ({ function: name, calls: 2, missed: 1 })),
    energyKwh: 54 / 3_600_000,
    nodesUsedShare: expect.closeTo(2 / 3),
  });
  tally.add({ ...calls[0], energyJoules: undefined });
  tally.endEpisode();
  expect(tally.figures()).not.toHaveProperty('energyKwh');
});

test('a scenario whose hard rule no steady invoker satisfies is refused', () => {
  const functions = [{ name: 'detect', ...times, requires: ['tpu'] }];
  expect(() => scenarioSchema.parse({ ...scenario, functions })).toThrow(/has the tags tpu/);
});
