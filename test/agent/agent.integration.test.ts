import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { anAction, aSample, someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { KAFKA_START_TIMEOUT_MS, startKafka } from '../support/servers/kafka';
import { startRedis } from '../support/servers/redis';

let server, client, controller, agent, answers;

const get = (path) => fetch(`http://127.0.0.1:${agent.httpPort}${path}`);
const status = async () => (await get('/status')).json();
const untilReady = (code = 200) =>
  eventually(async () => expect((await get('/ready')).status).toBe(code));

async function start(variables = {}) {
  agent = await startAgent(server.url, variables);
}

beforeEach(async () => {
  server = await startRedis({ password: 'p@ss/word' });
  const invokers = someInvokers(4, { 1: { status: 'down' } });
  controller = await new PlayedController(server.url).connect(invokers);
  ({ client, messages: answers } = controller);
});

afterEach(async () => {
  await agent.stop();
  controller.close();
  await server.stop();
});

test('the model picks the warm invoker and leaves out the one that is down', async () => {
  await controller.arrive('old');
  await controller.place('old', 2);
  await controller.complete('old', 2);
  await start();
  await untilReady();
  const ranked = await controller.ask('new');
  expect([ranked[0], ranked.toSorted()]).toEqual([2, [0, 2, 3]]);
  expect(answers.map(({ callId }) => callId)).toEqual(['new']);
});

test('a held call has heartbeats until it is released, by the clock if nothing frees', async () => {
  await start({ WHISKRANK_POLICY: 'hiku-hold' });
  await untilReady();
  await controller.send('invokers', { invokers: someInvokers(1) });
  await controller.place('long', 0);
  // Its start-up is taken to be over after 1.5 s, and its run then to be nearly done.
  await sleep(2000);
  const call = { callId: 'held', action: anAction(), answerWithinMs: 30_000, holdWithinMs: 1500 };
  await controller.send('arrived', call);
  const release = { v: 1, type: 'answer', callId: 'held', ranked: [0] };
  await eventually(() => expect(answers.at(-1)).toEqual(release));
  expect(answers[0]).toEqual({ ...release, hold: true });
  expect(new Set(answers.slice(1, -1).map(({ type }) => type))).toEqual(new Set(['heartbeat']));
  expect(await status()).toMatchObject({ heldCalls: 0, counters: { holds: 1, answers: 1 } });
});

test("collectors' samples reach the view", async () => {
  await start();
  await eventually(async () => {
    await client.publish('whiskrank:samples', JSON.stringify(aSample(3)));
    const sampled = (await status()).invokers.filter(({ sampleAgeMs }) => sampleAgeMs !== null);
    expect(sampled.map(({ id }) => id)).toEqual([3]);
  });
});

test('a restarted agent has its view back, although the stream was trimmed', async () => {
  await start();
  await untilReady();
  await controller.place('done', 3);
  await controller.complete('done', 3);
  await controller.place('running', 0);
  await eventually(async () => expect((await status()).counters.placedByAgent).toBe(2));
  await agent.stop();
  await client.xtrim('whiskrank:events', 'MAXLEN', 0);
  await controller.place('meanwhile', 2);

  await start();
  await untilReady();
  expect((await status()).invokers.map(({ callsInFlight }) => callsInFlight)).toEqual([1, 0, 1, 0]);
  expect((await controller.ask('new'))[0]).toBe(3);
  expect(answers.map(({ type }) => type)).toEqual(['answer']);
});

test('a damaged checkpoint is counted, and the stream serves instead', async () => {
  await client.set('whiskrank:checkpoint', '{"version":');
  await start();
  await untilReady();
  expect(await controller.ask('new')).toHaveLength(3);
  expect((await status()).counters.dropped).toEqual({ 'bad-checkpoint': 1 });
});

test('answers again after Redis has been lost and has come back empty', async () => {
  await start();
  await untilReady();
  await server.stop();
  await untilReady(503);
  server = await startRedis({ port: server.port, password: 'p@ss/word' });
  await untilReady();
  await controller.subscribe();
  controller.seq += 5;
  expect(await controller.ask('new')).toHaveLength(3);
  await eventually(() => expect(answers).toContainEqual({ v: 1, type: 'snapshot-request' }));
  await eventually(async () => {
    await client.publish('whiskrank:samples', JSON.stringify(aSample(0)));
    expect((await status()).counters.samples).toBeGreaterThan(0);
  });
});

test('notices a frozen Redis, and answers again when it thaws', async () => {
  await start();
  await untilReady();
  process.kill(server.pid, 'SIGSTOP');
  await untilReady(503).finally(() => process.kill(server.pid, 'SIGCONT'));
  await untilReady();
  expect(await controller.ask('new')).toHaveLength(3);
});

test(
  "learns profiles from Kafka's events once the topic exists, and answers without Kafka",
  async () => {
    const broker = await startKafka();
    const kafka = new Kafka({ brokers: broker.brokers, logLevel: logLevel.NOTHING });
    const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
    try {
      await start({ WHISKRANK_KAFKA_BROKERS: broker.brokers.join() });
      await untilReady();
      expect((await status()).kafka).toBe('unreachable');
      await producer.connect();
      await producer.send({ topic: 'events', messages: [{ value: 'not JSON' }] });
      await eventually(async () => expect((await status()).kafka).toBe('connected'));

      await controller.place('call', 0);
      await eventually(async () => expect((await status()).counters.placedByAgent).toBe(1));
      const times = { duration: 900, initTime: 200, waitTime: 501 };
      const body = { name: 'guest/hello', activationId: 'call', statusCode: 0, ...times };
      const value = JSON.stringify({ eventType: 'Activation', source: 'invoker0', body });
      await producer.send({ topic: 'events', messages: [{ value }] });
      await eventually(async () => expect((await status()).counters.timingRecords).toBe(1));
      // A record that is longer than the call would be taken for a step of the invoker's clock.
      await sleep(1400);
      await controller.complete('call', 0);
    } finally {
      await producer.disconnect();
      await broker.stop();
    }
    await eventually(async () => expect((await status()).kafka).toBe('unreachable'));
    expect((await controller.ask('new'))[0]).toBe(0);
    await agent.stop();
    expect(JSON.parse(await client.get('whiskrank:checkpoint')).knowledge.profiles).toEqual([
      ['guest/hello', { runMs: 700, runCalls: 1, startMs: 700, startCalls: 1 }],
    ]);
  },
  KAFKA_START_TIMEOUT_MS + 60_000,
);

test('is never ready on a database that Redis does not have', async () => {
  await start({ WHISKRANK_REDIS_URL: `${server.url}/99` });
  await eventually(async () => {
    const refusals = /cmdstat_select:calls=(\d+)/.exec(await client.info('commandstats'))[1];
    expect(Number(refusals)).toBeGreaterThan(6);
  });
  expect((await get('/ready')).status).toBe(503);
  await agent.stop();
  expect(await client.get('whiskrank:checkpoint')).toBeNull();
});
