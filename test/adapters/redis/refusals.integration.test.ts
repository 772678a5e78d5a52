import net from 'node:net';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import { connectRedis, subscribe } from '../../../adapters/redis/redis';
import { withRedis } from '../../../adapters/redis/with-redis';
import { eventually } from '../../../benchmarks/support/eventually';
import { startRedis } from '../../support/servers/redis';

let server, admin, log, logger;

beforeEach(async () => {
  server = await startRedis();
  admin = new Redis(server.url).on('error', () => {});
  await admin.ping();
  log = [];
  logger = pino({}, { write: (line) => log.push(JSON.parse(line).reason) });
});

afterEach(async () => {
  admin.disconnect();
  await server.stop();
});

const settings = (url) => ({ WHISKRANK_REDIS_URL: url, WHISKRANK_REDIS_PREFIX: 'whiskrank' });
const at = (login = '', database = '') => `redis://${login}${LOOPBACK}:${server.port}${database}`;

/** The daemons' log, their failed commands and the command line all give the reason. */
async function expectReason(url, reason) {
  await expect(withRedis(async () => {}, settings(url))).rejects.toThrow(reason);
  const redis = connectRedis(settings(url), logger);
  const samples = subscribe(settings(url), logger, 'samples', () => {});
  try {
    await eventually(() => expect(log).toHaveLength(2));
    expect(log).toEqual(Array(2).fill(expect.stringMatching(reason)));
    await expect(redis.get('key')).rejects.toThrow(reason);
  } finally {
    redis.disconnect();
    samples.stop();
  }
  expect(log.join()).not.toContain('s3cret');
}

// Like DENIED, this is said once, unasked, before the server closes the connection.
test.each([
  ['', ''],
  [':s3cret@', '/1'],
])('too many clients, with the login "%s" and the database "%s"', async (login, database) => {
  await admin.config('SET', 'maxclients', 1);
  await expectReason(at(login, database), /max number of clients/);
});

test.each([
  ['', ''],
  [':s3cret@', '/1'],
])('protected mode, with the login "%s" and the database "%s"', async (login, database) => {
  // Up to version 7.0 Redis takes only 127.0.0.1 for local, so a client on another loopback address is foreign.
  await admin.config('SET', 'protected-mode', 'yes');
  const { createConnection } = net;
  const spy = jest
    .spyOn(net, 'createConnection')
    .mockImplementation((options) => createConnection({ ...options, localAddress: '127.0.0.2' }));
  await expectReason(at(login, database), /DENIED Redis is running in protected mode/).finally(() =>
    spy.mockRestore(),
  );
});

test.each([
  ['', /NOAUTH/],
  [':s3cret@', /WRONGPASS/],
])('a password that the login "%s" lacks', async (login, reason) => {
  await admin.config('SET', 'requirepass', 'another');
  await expectReason(at(login, '/1'), reason);
});

test('a replica', async () => {
  await admin.replicaof(LOOPBACK, 0);
  await expectReason(at(), /READONLY this Redis is a replica/);
});

test('a channel that the user may not read', async () => {
  await admin.acl('SETUSER', 'narrow', 'on', '>pw', 'resetchannels', '+info', '+subscribe');
  const samples = subscribe(settings(at('narrow:pw@')), logger, 'samples', () => {});
  await eventually(() => expect(log).toEqual([expect.stringMatching(/^NOPERM/)])).finally(
    samples.stop,
  );
});

test('a new reason is logged although the outage goes on', async () => {
  await admin.config('SET', 'requirepass', 'another');
  const redis = connectRedis(settings(at()), logger);
  try {
    await eventually(() => expect(log.join()).toContain('NOAUTH'));
    await admin.config('SET', 'maxclients', 1);
    await eventually(() => expect(log.join()).toContain('max number of clients'));
  } finally {
    redis.disconnect();
  }
});

test('a Redis that is still loading its data', async () => {
  await admin.mset(Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [i, `${i}-value`])));
  const slow = await startRedis();
  const client = new Redis(slow.url).on('error', () => {});
  try {
    await admin.config('SET', 'repl-diskless-sync', 'no');
    await client.config('SET', 'key-load-delay', 5000);
    await client.config('SET', 'loading-process-events-interval-bytes', 1024);
    await client.replicaof(LOOPBACK, server.port);
    await eventually(async () => expect(await client.info()).toMatch(/^loading:1/m));
    await expectReason(slow.url, /LOADING/);
  } finally {
    client.disconnect();
    await slow.stop();
  }
});
