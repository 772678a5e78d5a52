import { setTimeout as sleep } from 'node:timers/promises';
import { Lease } from '../../adapters/redis/lease';
import { readReports } from '../../adapters/redis/reports';
import { redisKeys } from '../../core/protocol/redis-keys';
import { scratchFolder } from '../support/cli';
import { anAction, someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { aControllerReport } from '../support/reports';
import { startRedis } from '../support/servers/redis';
import { SettableClock } from '../support/servers/settable-clock';

const HOUR_MS = 3_600_000;
const RUN_MS = 200;
const STEPS = [
  ['back', -HOUR_MS],
  ['forward', HOUR_MS],
];
const keys = redisKeys('whiskrank');
const clock = new SettableClock(scratchFolder());
let server, controller, agent;

const profile = () => agent.dispatcher.view.profiles.get(anAction().name);

async function start() {
  agent = await startAgent(server.url, { WHISKRANK_POLICY: 'hiku' });
  await eventually(() => expect(agent.ready).toBe(true));
}

async function step(offsetMs) {
  clock.setOffset(offsetMs);
  const [seconds] = await controller.client.time();
  expect(1000 * seconds - Date.now()).toBeCloseTo(offsetMs, -5);
}

/** Returns the longest that the agent can have seen it take. */
async function runCall(callId, meanwhile = async () => {}) {
  const { view } = agent.dispatcher;
  const startedMs = performance.now();
  await controller.place(callId, 0);
  await eventually(() => expect(view.placedCalls()).toHaveLength(1));
  await Promise.all([meanwhile(), sleep(RUN_MS)]);
  await controller.complete(callId, 0);
  await eventually(() => expect(agent.dispatcher.view.placedCalls()).toHaveLength(0));
  return performance.now() - startedMs;
}

beforeEach(async () => {
  clock.setOffset(0);
  server = await startRedis({ environment: clock.environment });
  controller = await new PlayedController(server.url).connect(someInvokers(2));
  await start();
  await runCall('cold');
});

afterEach(async () => {
  await agent.stop();
  controller.close();
  await server.stop();
});

test.each(STEPS)(
  "with Redis's clock set %s, true times are learned, and the next agent has them",
  async (_, offsetMs) => {
    const longestMs = Math.max(
      await runCall('across', () => step(offsetMs)),
      await runCall('after'),
    );
    expect((await controller.ask('new'))[0]).toBe(0);
    const { agents } = await eventually(async () => {
      const reports = await readReports(controller.client, keys);
      expect(reports.agents[0].isLive).toBe(true);
      return reports;
    });
    expect(agents).toHaveLength(1);

    await agent.stop();
    await start();
    expect(profile().runCalls).toBe(2);
    // The agent allows its reading of Redis's clock an error of 10 ms.
    expect(profile().runMs).toBeGreaterThan(RUN_MS - 20);
    expect(profile().runMs).toBeLessThan(longestMs + 20);
    const [container] = agent.dispatcher.view.invokers.get(0).idleContainers;
    expect(agent.nowMs() - container.idleSinceMs).toBeCloseTo(0, -5);
  },
);

test.each(STEPS)(
  'nothing is learned from calls around a step %s that no agent saw',
  async (_, offsetMs) => {
    await controller.place('checkpointed', 0);
    await eventually(() => expect(agent.dispatcher.view.placedCalls()).toHaveLength(1));
    const known = { ...profile() };
    await agent.stop();
    await controller.place('replayed', 1);
    await step(offsetMs);
    await controller.complete('replayed', 1);
    await start();
    await controller.complete('checkpointed', 0);
    await eventually(() => expect(agent.dispatcher.view.placedCalls()).toHaveLength(0));
    expect(profile()).toEqual(known);
  },
);

test('nothing is learned from a backlog whose ids stood still', async () => {
  await step(-HOUR_MS);
  await runCall('seen');
  const known = { ...profile() };
  // Redis takes both events while this process, and so the agent, stands still.
  const sent = [controller.place('unseen', 0), controller.complete('unseen', 0)];
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  await Promise.all(sent);
  await eventually(() => expect(agent.dispatcher.view.counters.mistimedCalls).toBe(1));
  expect(profile()).toEqual(known);
});

test('a stream that is made anew under an earlier clock is followed', async () => {
  await step(-HOUR_MS);
  await controller.client.flushall();
  await eventually(async () => {
    await controller.arrive('new');
    expect(controller.messages.map(({ callId }) => callId)).toContain('new');
  });
});

test('neither the lease nor the report of one who has gone lasts longer for a step back', async () => {
  const { client } = controller;
  await new Lease(client, 'lease', 'gone', 60_000).claim();
  await client.hset(keys.controllers, '0', JSON.stringify(aControllerReport({ atMs: Date.now() })));
  await step(-HOUR_MS);
  expect(await new Lease(client, 'lease', 'next', 60_000).claim()).toBe(true);
  expect((await readReports(client, keys)).controllers).toMatchObject([{ isLive: false }]);
});
