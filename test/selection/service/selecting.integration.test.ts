import { takeCheckpoint } from '../../support/checkpoint';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';
import { eventually } from '../../../benchmarks/support/eventually';
import { PlayedController } from '../../support/played-controller';
import { aModel } from '../../../benchmarks/support/servers/model-controller';
import { startRedis } from '../../support/servers/redis';
import { ACCURATE, QUICK, useStack } from './stack';

const FIGURES = 'whiskrank:variants:guest';
const LARGE = '/guest/models/large';
const stack = useStack();

const listed = async () => (await stack.client().variants()).variants;

async function teachBoth() {
  expect(await stack.teach(5, ACCURATE)).toBe(LARGE);
  expect(await stack.teach(5, QUICK)).toBe('/guest/small');
}

test('figures survive a restart', async () => {
  await teachBoth();
  const { selectionId } = await stack.client('guest', { client: 'Berlin' }).select(ACCURATE);
  await stack.client().report({ selectionId, latencyMs: 230, runMs: 200, confidence: 0.7 });
  const before = await listed();
  expect(before[0]).toMatchObject({ meanConfidence: 0.7, networkMs: { default: 5, berlin: 30 } });
  await stack.restart();
  expect(await listed()).toEqual(before);
});

test('the catalogue follows creations, updates and deletions, and so does Redis', async () => {
  await teachBoth();
  await eventually(async () => expect(await stack.redis.hlen(FIGURES)).toBe(2));
  stack.namespaces.guest = { small: { ...aModel(0.95), updated: 2 }, new: aModel(0.7) };
  await eventually(async () => expect(await listed()).toHaveProperty('0.action', '/guest/new'));
  expect((await listed())[1]).toEqual(expect.not.objectContaining({ meanMs: 50 }));
  expect(await stack.teach(1, ACCURATE)).toBe('/guest/small');
  await eventually(async () => expect(await stack.redis.hkeys(FIGURES)).toEqual(['guest/small']));
});

test('a catalogue of many pages is read whole, up to its limit', async () => {
  const many = (length) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`m${index}`, aModel(0.5)]));
  stack.namespaces.guest = many(1000);
  stack.namespaces.other = many(5001);
  expect(await listed()).toHaveLength(1000);
  await expect(stack.client('other').select(QUICK)).rejects.toThrow('at most 5000 actions');
});

test('calls that bypass the selector count as load, and it writes nothing but figures', async () => {
  await teachBoth();
  const played = await new PlayedController(stack.redisServer.url).connect(someInvokers(4));
  try {
    for (let call = 0; call < 12; call++) {
      const placement = { invoker: call % 4, fallback: null, waitedMs: 1 };
      await played.send('placed', {
        callId: `${call}`,
        action: anAction('guest/small'),
        ...placement,
      });
    }
    await eventually(async () => expect(await stack.teach(1, QUICK)).toBe(LARGE), 5000);
    for (let call = 0; call < 12; call++) await played.complete(`${call}`, call % 4);
    await eventually(async () => expect(await stack.teach(1, QUICK)).toBe('/guest/small'), 5000);
    await stack.restart();
    expect((await stack.redis.keys('*')).sort()).toEqual(['whiskrank:events', FIGURES]);
    expect(await stack.redis.xlen('whiskrank:events')).toBe(played.seq);
    expect([played.messages, played.takeovers]).toEqual([[], 0]);
  } finally {
    played.close();
  }
});

test("events that it alone has missed are made up from the agent's checkpoint", async () => {
  expect((await stack.status()).following).toBe(false);
  await stack.teach(1, QUICK);
  const played = await new PlayedController(stack.redisServer.url).connect(someInvokers(1));
  played.seq += 5;
  const streamId = await played.place('a', 0);
  played.close();
  const cluster = new ScriptedCluster();
  const positions = [{ controller: '0', epoch: 1, seq: played.seq, intact: true }];
  const checkpoint = { ...takeCheckpoint(cluster.view, streamId, Date.now()), positions };
  await stack.redis.set('whiskrank:checkpoint', JSON.stringify(checkpoint));
  await eventually(async () =>
    expect(await stack.status()).toMatchObject({
      following: true,
      fallbacks: { 'missed-events': 1 },
    }),
  );
});

test('without Redis it goes on, says so, and saves once Redis is back', async () => {
  await teachBoth();
  await stack.redisServer.stop();
  await eventually(async () => expect((await stack.status()).following).toBe(false));
  expect(await stack.teach(3, ACCURATE)).toBe(LARGE);
  expect((await stack.status()).fallbacks['selected-without-load']).toBe(3);
  stack.redisServer = await startRedis({ port: stack.redisServer.port });
  await eventually(async () => expect(await stack.redis.hlen(FIGURES)).toBe(2));
});

test('unreadable figures are counted, and cost only themselves', async () => {
  await teachBoth();
  await stack.restart();
  await stack.redis.hset(FIGURES, 'guest/small', '{"version":99}');
  expect((await listed()).map(({ meanMs }) => meanMs)).toEqual([200, undefined]);
  expect((await stack.status()).fallbacks).toEqual({ 'unreadable-figures': 1 });
});
