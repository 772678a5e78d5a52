import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { readReports } from '../../adapters/redis/reports';
import { readRollout } from '../../adapters/redis/rollout';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { eventually } from '../../benchmarks/support/eventually';
import { parseTally } from '../../core/protocol/experiment';
import { redisKeys } from '../../core/protocol/redis-keys';
import { orderUnder } from '../../core/registry/stored-swaps';
import { applyWorkflow, listWorkflows } from '../../operations/workflows/declare-workflows';
import { FigureStore } from '../../selection/service/figure-store';
import { startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';
import { stored } from './stored';

const keys = redisKeys('whiskrank');
const SAVED_AT_MS = 1_798_568_390_451;
const CHECKPOINT_AGE_MS = 2100;
const TIME_OF_DAY = /\b1798568\d{6}/g;
let server, redis, agent, shiftMs, reports;

beforeAll(async () => {
  server = await startRedis();
  process.env.WHISKRANK_REDIS_URL = server.url;
  redis = new Redis(server.url);
  // As in an upgrade, the keys are made recent, or their containers would have expired, and the
  // checkpoint's last event comes after Redis's start.
  await setTimeout(CHECKPOINT_AGE_MS);
  shiftMs = Date.now() - SAVED_AT_MS;
  const text = readFileSync(stored('redis.json'), 'utf8');
  const dump = JSON.parse(text.replace(TIME_OF_DAY, (ms) => `${Number(ms) + shiftMs}`));
  await redis.mset(dump.strings);
  for (const [key, fields] of Object.entries(dump.hashes)) await redis.hset(key, fields);
  for (const [id, fields] of dump.streams[keys.eventStream]) {
    await redis.xadd(keys.eventStream, id, ...fields);
  }
  reports = await readReports(redis, keys);
  agent = await startAgent(server.url);
  await eventually(() => expect(agent.ready).toBe(true));
});

afterAll(async () => {
  await agent.stop();
  redis.disconnect();
  await server.stop();
  delete process.env.WHISKRANK_REDIS_URL;
});

test('an agent goes on from the checkpoint and the entries after it', () => {
  const { view } = agent.dispatcher;
  const { runMs, startMs } = view.demands.of('guest/hello');
  expect([runMs.value, runMs.count, startMs.value]).toEqual([190, 3, 305]);
  expect(view.placedCalls()).toMatchObject([{ callId: 'later', invokerId: 0 }]);
  const idleOn = (id) => view.invokers.get(id).idleContainers.map(({ action }) => action.name);
  expect(idleOn(1)).toContain('guest/hello');
  expect(idleOn(2)).toContain('guest/shop/pay');
  expect(agent.counters.dropped.toJSON()).toEqual({});
});

test('the swapped model is in service, and the orders to go back to are known', async () => {
  await eventually(() => expect(agent.dispatcher.policy.name).toBe('faasrank-26.onnx'));
  expect(agent.dispatcher.policy.model.sha256).toBe(reports.agents[0].model);
  const orders = new SwapOrders(redis, keys);
  // The orders were made under the default of their release, which was another.
  const report = { ...reports.agents[0], configured: 'whiskrank-hold' };
  expect(await orders.previous(report)).toMatchObject({ name: 'hiku', network: null });

  const swapped = await orders.inService(report);
  const trial = { exploration: 0, guarded: false };
  await orders.place({ ...swapped, name: 'random', network: null, trial });
  expect(await orders.previous({ ...report, policy: 'random' })).toEqual(swapped);
});

test('an order that is made for an agent of that release outlasts its upgrade', async () => {
  const orders = new SwapOrders(redis, keys);
  await orders.beginTrials(reports.agents[0]);
  const order = JSON.parse(await redis.get(keys.beforeTrial));
  expect(order.replaces).toBe('whiskrank');
  expect(orderUnder('whiskrank-hold', order)).toMatchObject({ replaces: 'whiskrank-hold' });
});

test('the roll-out and its experiment keep their values', async () => {
  expect(await readRollout(redis, keys)).toMatchObject({
    mode: 'experiment',
    namespaces: ['guest', 'staging'],
    experiment: { sinceMs: 1_798_568_374_997 + shiftMs, windowMs: 60_000 },
  });
  const { windows, longestFctMs } = parseTally(await redis.hgetall(keys.experiment));
  const counts = { calls: 3, totalFctMs: 912, timedCalls: 3, coldStarts: 1, fallbacks: 3 };
  expect([windows.get(0), longestFctMs]).toMatchObject([counts, 505]);
});

test('the declared workflow is followed, and is what its file declares', async () => {
  const declared = await listWorkflows();
  expect(declared).toMatchObject([{ name: 'video', targetMs: 5000, driver: 'guest/video/run' }]);
  expect(declared[0].stages.map(({ maxReplicas }) => maxReplicas)).toEqual([1, 2, 2, 2, 1]);
  await eventually(() => expect(agent.dispatcher.workflows.states.has('video')).toBe(true));
  expect(await applyWorkflow(stored('workflow.yaml'), false)).toEqual(declared[0]);
});

test("the selector's figures and the reports are read", async () => {
  const figures = await new FigureStore(redis, keys.variantFigures('guest')).read();
  expect(Object.fromEntries(figures)).toMatchObject({
    'guest/models/large': { warm: { meanMs: 200 }, meanConfidence: 0.75 },
    'guest/small': { warm: { calls: 2, meanMs: 50 }, networks: [{ delayMs: 5 }] },
  });
  expect(reports).toMatchObject({
    agents: [{ role: 'active', configured: 'whiskrank', usableInvokers: 3 }],
    controllers: [{ id: '0', mode: 'experiment', builtFor: 'akka-2.12' }],
    unreadable: [],
  });
});
