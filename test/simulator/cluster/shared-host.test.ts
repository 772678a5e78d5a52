import { RoundRobin } from '../../../core/policies/round-robin';
import { Random } from '../../../lib/random';
import { SharedCpu } from '../../../simulator/cluster/shared-cpu';
import { SharedHost } from '../../../simulator/cluster/shared-host';
import { EventQueue } from '../../../simulator/engine/event-queue';
import { Episode } from '../../../simulator/episode';
import { scenarioSchema } from '../../../workloads/scenario';

/** Each invoker is [quota, core-ms of its one task], on a host of one core. */
test.each([
  [
    'within the host, each gets its quota',
    [
      [0.25, 100],
      [0.5, 100],
    ],
    [400, 200],
  ],
  [
    'past it they share, and what one frees goes to the other',
    [
      [1, 100],
      [1, 200],
    ],
    [200, 300],
  ],
  [
    'a small quota leaves the rest',
    [
      [0.25, 100],
      [1, 150],
    ],
    [400, 200],
  ],
])('%s', async (_, invokers, expectedMs) => {
  const queue = new EventQueue();
  const host = new SharedHost(1);
  const doneMs = [];
  invokers.forEach(([quota, coreMs], index) => {
    const work = { coreMs, threads: 1, shares: 1, mode: 'user' };
    new SharedCpu(queue, quota, 1, host).run(work, () => (doneMs[index] = queue.nowMs));
  });
  await queue.run();
  expect(doneMs).toEqual(expectedMs);
});

test.each([
  [undefined, 2000],
  [2, 1000],
  [1, 2000],
])('with %s cores on a shared host, two containers are created in %i ms', async (cores, ms) => {
  const cluster = scenarioSchema.parse({
    ...{
      version: 1,
      name: 'two',
      platform: { dispatchMs: 0, pluginMs: 0, initOverheadMs: 9, runOverheadMs: 4 },
    },
    invokers: [{ count: 2, cores: 0.5, memoryMb: 512, sharedHostCores: cores }],
    functions: [
      { name: 'f', memoryMb: 128, runMs: 1, createMs: 1000, initMs: 1, threads: 0, variation: 0 },
    ],
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 2 } },
  });
  const arrival = { atMs: 0, functionIndex: 0 };
  const workload = { functions: cluster.functions, arrivals: [arrival, arrival] };
  const policy = new RoundRobin();
  const calls = await new Episode({ cluster, workload, policy, random: new Random(1) }).run();
  // The init takes 10 ms at half speed, and the run sleeps for 5.
  expect(calls.map(({ fctMs }) => Math.round(fctMs))).toEqual([ms + 25, ms + 25]);
});

test("each of Docker's tasks weighs as much as a whole invoker", async () => {
  const queue = new EventQueue();
  const host = new SharedHost(1);
  const work = (coreMs) => ({ coreMs, threads: 1, shares: 1, mode: 'user' });
  const [invoker, docker] = [
    new SharedCpu(queue, 1, 1, host),
    new SharedCpu(queue, 1, 1, host, false),
  ];
  const doneMs = [];
  for (let task = 0; task < 3; task++) {
    invoker.run(work(1000), () => {});
    docker.run(work(100), () => doneMs.push(Math.round(queue.nowMs)));
  }
  await queue.run();
  expect(doneMs).toEqual([400, 400, 400]);
});

test.each([
  [undefined, 102],
  [1, 202],
])('with %s cores on a shared host, a start that evicts takes %i ms', async (cores, ms) => {
  const cluster = scenarioSchema.parse({
    ...{ version: 1, name: 'full', platform: { dispatchMs: 0, pluginMs: 0, removeMs: 100 } },
    // The health test's container fills it.
    invokers: [{ count: 1, cores: 1, memoryMb: 128, sharedHostCores: cores }],
    functions: [
      { name: 'f', memoryMb: 128, runMs: 1, createMs: 100, initMs: 1, threads: 0, variation: 0 },
    ],
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 2 } },
  });
  const workload = { functions: cluster.functions, arrivals: [{ atMs: 0, functionIndex: 0 }] };
  const policy = new RoundRobin();
  const [call] = await new Episode({ cluster, workload, policy, random: new Random(1) }).run();
  expect(Math.round(call.fctMs)).toBe(ms);
});
