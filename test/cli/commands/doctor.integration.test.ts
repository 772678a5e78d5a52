import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { freePort } from '../../../adapters/network/free-ports';
import { createLogger } from '../../../adapters/process/logger';
import { VERSION } from '../../../adapters/process/version';
import { Agent } from '../../../agent/agent';
import { readAgentSettings } from '../../../agent/settings';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { scratchFolder, whiskrank } from '../../support/cli';
import { anAction, aSample, someInvokers } from '../../support/cluster';
import { eventually } from '../../../benchmarks/support/eventually';
import { reportAsPlugin } from '../../support/reports';
import { startRedis } from '../../support/servers/redis';

const SECRET = 's3cret';
const folder = scratchFolder();
let server, redis, frontPage, controllerUrl, seq;
const stops = [];

async function doctor(args = [], variables = {}) {
  const { code, stdout, stderr } = await whiskrank(['doctor', ...args], {
    WHISKRANK_REDIS_URL: server.url,
    WHISKRANK_OPENWHISK_URL: '',
    WHISKRANK_COUCHDB_URL: '',
    WSK_CONFIG_FILE: '',
    ...variables,
  });
  expect(stdout + stderr).not.toContain(SECRET);
  const codes = [...stdout.matchAll(/^(?:problem|note) \[(.+?)\]/gm)].map(([, name]) => name);
  return { code, codes, stdout, stderr };
}

function send(type, fields) {
  const event = { v: 1, type, controller: '0', epoch: 1, seq: ++seq, ...fields };
  return redis.xadd('whiskrank:events', '*', 'json', JSON.stringify(event));
}

async function startAgent(sampledIds) {
  await send('snapshot', { invokers: someInvokers(2), inFlight: [] });
  const settings = readAgentSettings({ WHISKRANK_REDIS_URL: server.url, WHISKRANK_HTTP_PORT: '0' });
  const policy = await resolvePolicy('least-connections');
  const agent = await Agent.start(settings, policy, createLogger('test', 'silent'));
  const sample = (id) => redis.publish('whiskrank:samples', JSON.stringify(aSample(id)));
  const sampling = setInterval(() => sampledIds.forEach(sample), 200);
  stops.push(
    () => clearInterval(sampling),
    () => agent.stop(),
  );
  await eventually(async () => {
    const [report] = await redis.hvals('whiskrank:agents');
    const unsampledInvokers = { count: 2 - sampledIds.length };
    expect(JSON.parse(report)).toMatchObject({ role: 'active', ready: true, unsampledInvokers });
  });
}

beforeEach(async () => {
  server = await startRedis({ password: SECRET });
  [redis, seq] = [new Redis(server.url), 0];
  const limits = { actions_per_minute: 60, concurrent_actions: 30 };
  frontPage = createServer((_, response) =>
    response.end(JSON.stringify({ description: 'OpenWhisk', limits })),
  );
  await once(frontPage.listen(0, '127.0.0.1'), 'listening');
  controllerUrl = `http://127.0.0.1:${frontPage.address().port}`;
});

afterEach(async () => {
  for (const stop of stops.splice(0)) await stop();
  frontPage.close().closeAllConnections();
  redis.disconnect();
  await server.stop();
});

test('a sound installation passes, with notes', async () => {
  stops.push(reportAsPlugin(redis, '0', { version: VERSION }));
  await startAgent([0, 1]);
  const { code, stdout } = await doctor(['--json']);
  const codes = JSON.parse(stdout).findings.map((finding) => finding.code);
  expect(codes).toEqual([
    'controller-not-checked',
    'kafka-off',
    'invoker-without-plugin',
    'no-standby',
  ]);
  expect(code).toBe(0);
});

test('a report of another protocol version is a problem only while it is fresh', async () => {
  stops.push(reportAsPlugin(redis, '0', { version: VERSION }));
  await startAgent([0, 1]);
  const reportAt = (atMs) => JSON.stringify({ v: 2, atMs });
  const report = () =>
    redis.hset('whiskrank:agents', { gone: reportAt(1), here: reportAt(Date.now()) });
  await report();
  const reporting = setInterval(report, 500);
  stops.push(() => clearInterval(reporting));
  expect((await doctor()).stdout).toContain('cannot read the reports of here.');
});

test('an ailing one has each of its faults named', async () => {
  await startAgent([0]);
  await redis.config('SET', 'appendonly', 'no');
  await redis.config('SET', 'maxmemory', '1gb');
  await redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
  const call = { invoker: 0, action: anAction(), fallback: 'timeout', waitedMs: 50 };
  for (const callId of 'abcde') await send('placed', { callId, ...call });
  const properties = join(folder, 'wskprops');
  writeFileSync(properties, `APIHOST=${controllerUrl}\nAUTH=uuid:${SECRET}\n`);

  const { code, codes, stdout } = await doctor([], { WSK_CONFIG_FILE: properties });
  expect(codes).toEqual([
    ...['redis-forgets', 'redis-evicts', 'plugin-not-loaded', 'default-throttles'],
    ...['collector-stale', 'many-fallbacks', 'kafka-off', 'invoker-without-plugin', 'no-standby'],
  ]);
  expect(stdout).toContain('for invoker 1.');
  expect(code).toBe(1);
});

test('with a refused login, a hung controller and no CouchDB, it still reads the log', async () => {
  frontPage.removeAllListeners('request');
  const log = join(folder, 'controller.log');
  writeFileSync(log, 'java.lang.NoClassDefFoundError: akka/actor/ActorRefFactory\n');
  const { code, codes } = await doctor(['--controller', controllerUrl, '--controller-log', log], {
    WHISKRANK_REDIS_URL: server.url.replace(SECRET, `${SECRET}-not`),
    WHISKRANK_COUCHDB_URL: `http://127.0.0.1:${await freePort()}`,
    WHISKRANK_COUCHDB_USER: 'admin',
    WHISKRANK_COUCHDB_PASSWORD: SECRET,
  });
  expect(codes).toEqual(['plugin-wrong-build', 'redis-down', 'controller-down', 'couchdb-down']);
  expect(code).toBe(1);
});

test('an address with a login is refused, and not repeated', async () => {
  const { code, stderr } = await doctor(['--controller', `http://me:${SECRET}@127.0.0.1:1`]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('error: --controller:')]);
});

test('the active agent tallies the calls of an experiment', async () => {
  await startAgent([]);
  const experiment = { sinceMs: Date.now() - 1_800_000, windowMs: 3_600_000, window: 0 };
  const call = { callId: 'a', invoker: 0, action: anAction() };
  await send('placed', { ...call, fallback: 'experiment', waitedMs: 0, experiment });
  await send('completed', { ...call, outcome: 'ok' });
  await eventually(async () =>
    expect(await redis.hget('whiskrank:experiment', '0:calls')).toBe('1'),
  );
});
