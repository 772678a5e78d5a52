import { Redis } from 'ioredis';
import { eventually } from '../../../benchmarks/support/eventually';
import { phaseAt } from '../../../core/protocol/drains';
import { whiskrank } from '../../support/cli';
import { aControllerReport } from '../../support/reports';
import { startRedis } from '../../support/servers/redis';

const HEALTHY = { status: 'up', isReady: true, callsInFlight: 0, onlyFor: [] };

let server, redis;
let prefixes = 0;
const timers = [];

beforeAll(async () => {
  server = await startRedis();
  redis = new Redis(server.url);
});

afterAll(async () => {
  timers.forEach(clearInterval);
  redis.disconnect();
  await server.stop();
});

/** Controllers under a prefix of their own. Each says of any invoker what its entry then holds. */
async function aCluster(...controllers) {
  const prefix = `cluster${prefixes++}`;
  const orders = async () => JSON.parse(await redis.get(`${prefix}:drains`))?.invokers ?? [];
  const report = async () => {
    const phased = (await orders()).map((order) => ({
      ...order,
      phase: phaseAt(order, Date.now()),
    }));
    for (const [id, own] of controllers.entries()) {
      const drains = own.isOld ? undefined : phased.map((one) => ({ ...one, ...HEALTHY, ...own }));
      const text = JSON.stringify(aControllerReport({ atMs: Date.now(), drains, ...own.report }));
      if (!own.isCutOff) await redis.hset(`${prefix}:controllers`, id, text);
    }
  };
  await report();
  timers.push(setInterval(() => report().catch(() => {}), 100));
  const variables = { WHISKRANK_REDIS_URL: server.url, WHISKRANK_REDIS_PREFIX: prefix };
  const order = (phase) => {
    const invokers = [{ id: 3, phase, sinceMs: 1, untilMs: 0 }];
    return redis.set(`${prefix}:drains`, JSON.stringify({ v: 1, invokers }));
  };
  return { orders, order, run: (line) => whiskrank(line.split(' '), variables) };
}

const failure = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });

test.concurrent('is safe only when the calls of every controller have ended', async () => {
  const second = { callsInFlight: 2 };
  const { run, orders } = await aCluster({}, second);
  let hasEnded = false;
  const draining = run('drain 3').finally(() => (hasEnded = true));
  await eventually(async () => expect(await orders()).toMatchObject([{ phase: 'drained' }]));
  expect((await run('drain')).stdout).toBe('Invoker 3: drained; calls in flight: 2\n');
  expect(await run('drain 3 --timeout-seconds 0')).toEqual(failure('still has 2 calls'));
  expect(hasEnded).toBe(false);
  second.callsInFlight = 0;
  expect(await draining).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('safe to stop'),
  });
});

test.concurrent.each([
  [{ status: null }, 'no controller has heard of it'],
  [{ onlyFor: ['blackbox', 'tag:gpu'] }, 'add --despite blackbox,tag:gpu'],
  [{ report: { v: 2 } }, 'cannot read the reports of 0'],
  [{ isOld: true }, 'controller 0 cannot follow a drain'],
])('refuses, and leaves no order, if the controller says %j', async (own, reason) => {
  const { run, orders } = await aCluster(own);
  expect(await run('drain 3 --despite blackbox')).toEqual(failure(reason));
  expect(await orders()).toEqual([]);
});

test.concurrent('waits out the calls that a restarted controller has forgotten', async () => {
  const { run } = await aCluster({ report: { uptimeMs: 100_000 } });
  expect(await run('drain 3 --timeout-seconds 0')).toEqual(failure('may run for 200 s more'));
  expect((await run('drain 3 --longest-call-seconds 60')).code).toBe(0);
});

test.concurrent('refuses while a controller has lost Redis', async () => {
  const second = { isCutOff: false };
  const { run, orders } = await aCluster({}, second);
  second.isCutOff = true;
  expect(await run('drain 3')).toEqual(failure('controller 1 has not confirmed it'));
  expect(await orders()).toEqual([]);
});

test.concurrent(
  'undrains an invoker only when it is ready, and keeps the other orders',
  async () => {
    const own = { status: 'down', isReady: false, onlyFor: ['blackbox'] };
    const { run, orders, order } = await aCluster(own);
    await order('drained');
    const other = run('drain 4 --despite blackbox --json');
    expect(await run('undrain 3 --timeout-seconds 0')).toEqual(
      failure('stays drained: it is down'),
    );
    Object.assign(own, { status: 'up', isReady: true });
    expect((await run('undrain 3 --over-seconds 90 --kafka-session-seconds 0')).stdout).toContain(
      'is returning',
    );
    expect(JSON.parse((await other).stdout)).toEqual({ v: 1, id: 4, phase: 'drained' });
    const [fourth, third] = (await orders()).sort((a, b) => b.id - a.id);
    expect([fourth.phase, third.phase, third.untilMs - third.sinceMs]).toEqual([
      ...['drained', 'returning', 90_000],
    ]);
    expect((await run('undrain 4 --now')).stdout).toBe('Invoker 4 is not drained.\n');
    expect(await orders()).toEqual([third]);
  },
);

test.concurrent("waits out Kafka's session even for an invoker that seems ready", async () => {
  const { run, orders, order } = await aCluster({});
  await order('drained');
  const askedAtMs = Date.now();
  expect((await run('undrain 3 --kafka-session-seconds 6')).stderr).toContain('just restarted');
  expect((await orders())[0].sinceMs).toBeGreaterThanOrEqual(askedAtMs + 8000);
});
