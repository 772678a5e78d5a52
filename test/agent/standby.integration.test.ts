import { someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';

let server, controller, agents;

async function addAgent() {
  const agent = await startAgent(server.url);
  agents.push(agent);
  await eventually(() => expect(agent.ready).toBe(true));
  return agent;
}

beforeEach(async () => {
  server = await startRedis();
  controller = await new PlayedController(server.url).connect(someInvokers(4));
  agents = [];
});

afterEach(async () => {
  await Promise.all(agents.map((agent) => agent.stop()));
  controller.close();
  await server.stop();
});

test('a standby answers nothing, and takes over with the view that it has kept', async () => {
  const [active, standby] = [await addAgent(), await addAgent()];
  await controller.ask('first');
  await controller.place('first', 2);
  await controller.complete('first', 2);
  await eventually(() => expect(standby.counters.placedByAgent).toBe(1));
  expect([standby.dispatcher.isActive, standby.counters.answers]).toEqual([false, 0]);

  await controller.client.xtrim('whiskrank:events', 'MAXLEN', 1);
  await active.stop();
  await controller.client.del('whiskrank:checkpoint');
  await eventually(() => expect(controller.takeovers).toBe(2));
  expect((await controller.ask('second'))[0]).toBe(2);
  expect(controller.messages.map(({ callId }) => callId)).toEqual(['first', 'second']);
});

test('an agent whose lease another has taken stops answering', async () => {
  const agent = await addAgent();
  const renew = () => controller.client.set('whiskrank:lease', 'another', 'PX', 1200);
  const renewing = setInterval(renew, 100);
  try {
    await eventually(() => expect(agent.dispatcher.isActive).toBe(false));
    await agent.stop();
    expect(await controller.client.get('whiskrank:lease')).toBe('another');
  } finally {
    clearInterval(renewing);
  }
});

test('keys that were set by hand keep no agent out of service', async () => {
  await controller.client.mset('whiskrank:lease', 'for ever', 'whiskrank:swap', 'hiku');
  await controller.client.hset('whiskrank:checkpoint', 'a', 'b');
  await addAgent();
  expect(await controller.ask('call')).toHaveLength(4);
});

test("one agent answers each of several controllers, and counts the others' calls", async () => {
  const other = await new PlayedController(server.url, '1').connect(someInvokers(4));
  try {
    await addAgent();
    const [first] = await controller.ask('mine');
    expect((await other.ask('theirs'))[0]).not.toBe(first);
    expect([controller.messages.length, other.messages.length]).toEqual([1, 1]);
  } finally {
    other.close();
  }
});
