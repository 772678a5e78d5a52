import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onnx } from 'onnx-proto';
import { modelPathOf } from '../../adapters/policies/resolve-policy';
import { noticesOf } from '../../agent/http/page/header';
import { summaryOf } from '../../agent/status';
import { eventually } from '../../benchmarks/support/eventually';
import { HEURISTICS } from '../../core/registry/policies';
import { markup } from '../../lib/markup';
import { swapPolicy } from '../../operations/rollout/swap-policy';
import * as bad from '../support/bad-models';
import { scratchFolder, whiskrank } from '../support/cli';
import { aSample, someInvokers } from '../support/cluster';
import { PlayedController, startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';
import vectors from '../vectors/protocol.json';

const scratch = scratchFolder();
let server, controller, agent;

const inService = () => agent.dispatcher.policy.name;

const storedOrder = async () => JSON.parse(await controller.client.hget('whiskrank:swap', 'order'));

function fileOf(name, bytes) {
  writeFileSync(join(scratch, name), bytes);
  return join(scratch, name);
}

async function restart(variables = {}, policy = undefined) {
  await agent?.stop();
  agent = await startAgent(server.url, variables, policy);
  await eventually(() => expect(agent.ready).toBe(true));
}

beforeEach(async () => {
  server = await startRedis();
  process.env.WHISKRANK_REDIS_URL = server.url;
  controller = await new PlayedController(server.url).connect(someInvokers(4));
  await restart();
});

afterEach(async () => {
  await agent.stop();
  controller.close();
  await server.stop();
  delete process.env.WHISKRANK_REDIS_URL;
});

test('every call is answered once while policies are swapped', async () => {
  let calls = 0;
  const load = setInterval(() => void controller.arrive(`${calls++}`), 5);
  const seen = [];
  for (const name of ['hiku', 'faasrank', 'whiskrank-hold']) {
    await swapPolicy(name);
    seen.push(inService());
  }
  clearInterval(load);
  expect(seen).toEqual(['hiku', 'faasrank', 'whiskrank-hold']);
  await eventually(() => expect(controller.messages).toHaveLength(calls));
  expect(controller.messages.filter(({ ranked }) => ranked.length !== 4)).toEqual([]);
  expect(new Set(controller.messages.map(({ callId }) => callId)).size).toBe(calls);
});

test('a swap outlasts a flush and a restart, but not a change of WHISKRANK_POLICY', async () => {
  const { stdout } = await whiskrank(['swap', 'Hiku'], { WHISKRANK_REDIS_URL: server.url });
  expect(stdout).toBe('hiku is in service, in place of whiskrank-hold.\n');
  await controller.client.flushall();
  await eventually(async () => expect(await controller.client.exists('whiskrank:swap')).toBe(1));
  await restart();
  expect(inService()).toBe('hiku');
  await restart({ WHISKRANK_POLICY: 'round-robin' });
  await eventually(async () => expect(await storedOrder()).toMatchObject({ name: 'round-robin' }));
  expect(inService()).toBe('round-robin');
});

test('a swap from under the earlier default holds, until WHISKRANK_POLICY names that default', async () => {
  const order = { v: 1, replaces: 'whiskrank', name: 'hiku-hold', network: null };
  await controller.client.hset('whiskrank:swap', 'id', 'old', 'order', JSON.stringify(order));
  await eventually(async () => expect((await storedOrder()).replaces).toBe('whiskrank-hold'));
  expect(inService()).toBe('hiku-hold');
  await restart({ WHISKRANK_POLICY: 'whiskrank' });
  await eventually(async () => expect(await storedOrder()).toMatchObject({ name: 'whiskrank' }));
  expect(inService()).toBe('whiskrank');
});

test.each([
  ['corrupt', () => readFileSync(modelPathOf('whiskrank')).subarray(0, 999), /not an ONNX file/],
  ['of the wrong shape', bad.threeOutputModel, /gave 3 scores for 1 rows/],
  ['NaN', bad.nanModel, /not finite/],
  ['infinite on trial calls', bad.modelThatFailsItsTrial, /failed on trial calls/],
])('a model that is %s is refused, by the command and by the agent', async (_, bytes, reason) => {
  await swapPolicy('hiku');
  await expect(swapPolicy(fileOf('bad.onnx', bytes()))).rejects.toThrow(reason);

  const network = { onnxBase64: Buffer.from(bytes()).toString('base64'), holds: false };
  const order = JSON.stringify({ v: 1, replaces: 'whiskrank-hold', name: 'bad', network });
  await controller.client.hset('whiskrank:swap', { id: 'by-hand', order });
  const verdict = { id: 'by-hand', refusal: expect.stringMatching(reason) };
  await eventually(() => expect(agent.swaps.verdict).toEqual(verdict));
  expect([inService(), (await controller.ask('next')).length]).toEqual(['hiku', 4]);
  await eventually(async () => expect(await storedOrder()).toMatchObject({ name: 'hiku' }));
});

test('a model that fails in service gives way to the configured one, on the standby too', async () => {
  const standby = await startAgent(server.url);
  try {
    for (const name of ['a.onnx', 'b.onnx'])
      await swapPolicy(fileOf(name, bad.modelThatFailsLater()));
    await eventually(() => expect(standby.dispatcher.policy.name).toBe('b.onnx'));
    const saturated = { ...aSample(0, { cpu_idle: 0 }), intervalMs: 60_000 };
    await controller.client.publish('whiskrank:samples', JSON.stringify(saturated));
    await eventually(() => expect(agent.counters.samples).toBe(1));
    expect(await controller.ask('call')).toHaveLength(4);
    expect([inService(), agent.swaps.verdict.refusal]).toEqual([
      'whiskrank-hold',
      expect.stringMatching(/real call/),
    ]);
    await eventually(() => expect(standby.dispatcher.policy.name).toBe('whiskrank-hold'));
  } finally {
    await standby.stop();
  }
});

test('going back to the shipped model pins no weights', async () => {
  await swapPolicy('hiku');
  await swapPolicy('whiskrank-hold');
  expect([inService(), (await storedOrder()).network]).toEqual(['whiskrank-hold', null]);
});

test('a swap lifts the ban that the guard laid on a bad model', async () => {
  await swapPolicy(fileOf('herding.onnx', bad.herdingModel()));
  for (let call = 0; call < 60; call++) await controller.place(`herded-${call}`, 0);
  let calls = 0;
  const load = setInterval(() => void controller.arrive(`${calls++}`), 15);
  await eventually(() =>
    expect(controller.messages.at(-1)).toEqual({
      ...vectors.fromAgent.guard,
      callId: expect.any(String),
    }),
  ).finally(() => clearInterval(load));
  expect(summaryOf(agent)).toMatchObject({
    guardTripped: true,
    bannedNamespaces: { count: 1, names: ['guest'] },
  });
  expect(markup`${noticesOf(summaryOf(agent), agent.rollout)}`.text).toContain(
    'places the calls of guest for now',
  );
  await swapPolicy('whiskrank-hold');
  expect(await controller.ask('after')).toHaveLength(4);
});

test('going back to the configured file lets a restart load its new weights', async () => {
  const path = fileOf('mine.onnx', readFileSync(modelPathOf('faasrank')));
  await restart({ WHISKRANK_POLICY: path });
  await swapPolicy('hiku');
  await swapPolicy(path);
  fileOf('mine.onnx', readFileSync(modelPathOf('whiskrank')));
  await restart({ WHISKRANK_POLICY: path });
  expect(agent.dispatcher.policy.model.featureSet).toBe('whiskrank-50');
});

test('the configured policy may be gone back to even if it is a module', async () => {
  const name = 'examples/warm-first.mjs';
  await restart({}, { ...HEURISTICS[0], name });
  await swapPolicy('hiku');
  await whiskrank(['swap', name], { WHISKRANK_REDIS_URL: server.url });
  expect(inService()).toBe(name);
});

test('a policy module is not sent, and no agent means a message', async () => {
  const run = (name) => whiskrank(['swap', name], { WHISKRANK_REDIS_URL: server.url });
  expect((await run('examples/warm-first.mjs')).stderr).toMatch(/module is code/);
  await agent.stop();
  await expect(swapPolicy('hiku')).rejects.toThrow(/no agent is active/);
});

test('a swap carries weights that are in a file beside the model', async () => {
  const model = onnx.ModelProto.decode(bad.herdingModel());
  const [weights] = model.graph.initializer;
  fileOf('split.onnx.data', Float32Array.from(weights.floatData));
  const externalData = [{ key: 'location', value: 'split.onnx.data' }];
  Object.assign(weights, { floatData: [], dataLocation: 1, externalData });
  const path = fileOf('split.onnx', onnx.ModelProto.encode(model).finish());
  await swapPolicy(path);
  expect(inService()).toBe('split.onnx');
  expect(await controller.ask('after')).toHaveLength(4);
});
