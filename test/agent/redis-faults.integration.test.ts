import { Redis } from 'ioredis';
import { createLogger } from '../../adapters/process/logger';
import { LOOPBACK } from '../../adapters/network/free-ports';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { runCollector } from '../../collector/collector';
import { readCollectorConfig } from '../../collector/config';
import { redisKeys } from '../../core/protocol/redis-keys';
import { orderFor } from '../../core/protocol/swap';
import { someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';
import { failOver } from '../support/servers/redis-failover';

const keys = redisKeys('whiskrank');
let server, admin, cleanUps;

async function anAgent(url) {
  const agent = await startAgent(url, { WHISKRANK_POLICY: 'hiku' });
  cleanUps.push(() => agent.stop());
  await eventually(() => expect(agent.ready).toBe(true));
  return agent;
}

function aController(url) {
  const controller = new PlayedController(url);
  cleanUps.push(() => controller.close());
  return controller;
}

beforeEach(async () => {
  server = await startRedis();
  admin = new Redis(server.url);
  cleanUps = [() => (admin.disconnect(), server.stop())];
});

afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

test('an agent, its standby and a collector all leave a demoted primary', async () => {
  const successor = await startRedis();
  cleanUps.push(successor.stop);
  const before = await aController(server.url).connect(someInvokers(2));
  const agents = [await anAgent(server.url), await anAgent(server.url)];
  const stopping = new AbortController();
  const config = readCollectorConfig({
    WHISKRANK_REDIS_URL: server.url,
    WHISKRANK_INVOKER_ID: '0',
    WHISKRANK_SAMPLE_INTERVAL_MS: '250',
  });
  const collecting = runCollector(config, createLogger('test', 'silent'), stopping.signal);
  cleanUps.push(() => (stopping.abort(), collecting));

  // The successor never gets the last events.
  await failOver(server.port, successor.port, async () => {
    await before.place('first', 0);
    await eventually(() => expect(agents[0].counters.placedByAgent).toBe(1));
  });
  before.close();
  await eventually(async () => expect(await admin.info()).toMatch(/^connected_clients:1\s/m));
  const samples = agents.map(({ counters }) => counters.samples);
  await eventually(() =>
    agents.forEach(({ ready, counters }, at) => {
      expect([ready, counters.samples > samples[at]]).toEqual([true, true]);
    }),
  );
  const after = aController(server.url);
  after.seq = before.seq;
  await after.subscribe();
  await eventually(() => expect(agents.filter((one) => one.dispatcher.isActive)).toHaveLength(1));
  expect((await after.ask('new')).toSorted()).toEqual([0, 1]);
  expect(agents.map(({ dispatcher }) => dispatcher.view.counters.repeatedEvents)).toEqual([0, 0]);
});

test.each([
  ['a replica', () => admin.replicaof(LOOPBACK, 0), () => admin.replicaof('NO', 'ONE')],
  [
    'short of replicas, and refuses writes',
    () => admin.config('SET', 'min-replicas-to-write', 1),
    () => admin.config('SET', 'min-replicas-to-write', 0),
  ],
])('/ready fails for as long as Redis is %s', async (_, breakIt, mendIt) => {
  const controller = await aController(server.url).connect(someInvokers(2));
  const agent = await anAgent(server.url);
  const code = async () => (await fetch(`http://${LOOPBACK}:${agent.httpPort}/ready`)).status;
  await breakIt();
  await eventually(async () => expect(await code()).toBe(503));
  // Long enough for it to have connected anew.
  const connections = async () => /^total_connections_received:(\d+)/m.exec(await admin.info())[1];
  const known = Number(await connections());
  await eventually(async () => {
    const refusals = agent.counters.dropped.toJSON()['lease-failed'] ?? 0;
    expect(Number(await connections()) > known + 8 || refusals > 2).toBe(true);
  });
  expect(await code()).toBe(503);
  await mendIt();
  await eventually(async () => expect(await code()).toBe(200));
  expect(await controller.ask('new')).toHaveLength(2);
});

test('an agent that starts on a full Redis takes its role and a swap, and answers once there is room', async () => {
  const controller = await aController(server.url).connect(someInvokers(2));
  await admin.config('SET', 'maxmemory', 1);
  const agent = await anAgent(server.url);
  const orders = new SwapOrders(admin, keys);
  await orders.replace(await eventually(() => orders.activeAgent()), orderFor('hiku', 'random'));
  expect(agent.dispatcher.policy.name).toBe('random');
  await expect(controller.arrive('refused')).rejects.toThrow('OOM');
  await admin.config('SET', 'maxmemory', 0);
  expect(await controller.ask('new')).toHaveLength(2);
});
