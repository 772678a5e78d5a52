import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { redisKeys } from '../../core/protocol/redis-keys';
import { orderFor } from '../../core/protocol/swap';
import { RunObserver } from '../../live/compare/run-observer';
import { scratchFolder } from '../support/cli';
import { someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';

const profiles = join(scratchFolder(), 'profiles.json');
let server, controller, agent;

beforeAll(async () => {
  const hello = { action: 'guest/hello', runMs: 7000, runCalls: 90, startMs: 0, startCalls: 0 };
  writeFileSync(profiles, JSON.stringify({ version: 1, functions: [hello] }));
  server = await startRedis();
  controller = await new PlayedController(server.url).connect(someInvokers(4));
  agent = await startAgent(server.url, {
    WHISKRANK_PROFILES: profiles,
    WHISKRANK_EXPLORATION: '1',
  });
  await eventually(() => expect(agent.ready).toBe(true));
});

afterAll(async () => {
  await agent.stop();
  controller.close();
  await server.stop();
});

test('it starts from imported profiles, which live calls soon outweigh', () => {
  const { runMs, startMs } = agent.dispatcher.view.demands.of('guest/hello');
  expect([runMs.value, runMs.count, startMs.count]).toEqual([7000, 5, 0]);
});

test('profiles of another version stop it from starting', async () => {
  writeFileSync(profiles, '{"version":2,"functions":[]}');
  await expect(startAgent(server.url, { WHISKRANK_PROFILES: profiles })).rejects.toThrow(
    /version 1/,
  );
});

test('with WHISKRANK_EXPLORATION, like calls are not always ranked alike', async () => {
  const firsts = new Set();
  for (let call = 0; call < 40; call++) {
    firsts.add((await controller.ask(`same-${call}`))[0]);
    // Put elsewhere, so that the four invokers stay alike.
    await controller.place(`same-${call}`, 9);
  }
  expect(firsts.size).toBeGreaterThan(1);
});

test("only a trial's records are published, and it explores as its order says", async () => {
  const orders = new SwapOrders(controller.client, redisKeys('whiskrank'));
  const observer = new RunObserver();
  await observer.followAgent({
    WHISKRANK_REDIS_URL: server.url,
    WHISKRANK_REDIS_PREFIX: 'whiskrank',
  });
  try {
    await controller.ask('before');
    const trial = { exploration: 0.25, guarded: false };
    await orders.place({ ...orderFor('whiskrank-hold', 'whiskrank-hold'), trial });
    const [invoker] = await controller.ask('during');
    await controller.place('during', invoker);
    await controller.complete('during', invoker);
    await observer.awaitInvokersOf(['during']);
    expect(observer.lines.map((line) => JSON.parse(line))).toMatchObject([
      { type: 'decision', callId: 'during', exploration: 0.25 },
      { type: 'outcome', callId: 'during', invoker },
    ]);
  } finally {
    observer.stop();
  }
});

test('a trial that was cut short still knows the policy before it', async () => {
  const orders = new SwapOrders(controller.client, redisKeys('whiskrank'));
  const usual = orderFor('whiskrank-hold', 'hiku');
  await orders.place(usual);
  await orders.beginTrials(await orders.activeAgent());
  await orders.place({
    ...orderFor('whiskrank-hold', 'random'),
    trial: { exploration: 0, guarded: false },
  });
  const onTrial = await orders.activeAgent();
  expect([await orders.previous(onTrial), await orders.beginTrials(onTrial)]).toEqual([
    usual,
    usual,
  ]);
});
