import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { freePort, LOOPBACK } from '../../../adapters/network/free-ports';
import { connectRedis, type RedisConnection } from '../../../adapters/redis/redis';
import { withRedis } from '../../../adapters/redis/with-redis';
import { eventually } from '../../../benchmarks/support/eventually';
import { makeCertificates } from '../../support/certificates';
import { REPOSITORY, scratchFolder, whiskrank } from '../../support/cli';
import { startRedis } from '../../support/servers/redis';
import { PRIMARY_NAME, startSentinel } from '../../support/servers/sentinels';

const certificates = makeCertificates(scratchFolder());
let cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  cleanUps = [];
});

async function started<Server extends { stop(): unknown }>(starting: Promise<Server>) {
  const server = await starting;
  cleanUps.push(server.stop);
  return server;
}

function urlOf(...sentinels: { port: number }[]): string {
  const hosts = sentinels.map(({ port }) => `${LOOPBACK}:${port}`).join(',');
  return `redis+sentinel://${hosts}/${PRIMARY_NAME}`;
}

function connect(url: string): { redis: RedisConnection; log: string[] } {
  const log: string[] = [];
  const logger = pino({ level: 'trace' }, { write: (line) => log.push(line) });
  const redis = connectRedis({ WHISKRANK_REDIS_URL: url }, logger);
  cleanUps.push(() => redis.disconnect());
  return { redis, log };
}

const portOf = async (redis: Pick<RedisConnection, 'info'>): Promise<number> =>
  Number(/^tcp_port:(\d+)/m.exec(await redis.info('server'))![1]);

/** As a command sees it. */
const portBehind = (url: string, caFile?: string): Promise<number> =>
  withRedis(portOf, {
    WHISKRANK_REDIS_URL: url,
    WHISKRANK_REDIS_PREFIX: 'whiskrank',
    WHISKRANK_REDIS_CA_FILE: caFile,
  });

test('a sentinel that has missed a failover is not believed, even when it is left alone', async () => {
  const [old, successor] = [await started(startRedis()), await started(startRedis())];
  const outdated = await started(startSentinel(old.port));
  const lines = [`sentinel config-epoch ${PRIMARY_NAME} 1`];
  const informed = await started(startSentinel(successor.port, { lines }));
  const { redis, log } = connect(urlOf(outdated, informed));
  await eventually(async () => expect(await portOf(redis)).toBe(successor.port));

  await informed.stop();
  await eventually(() => expect(log.join()).toContain('cannot use a sentinel'));
  expect(await portOf(redis)).toBe(successor.port);
});

test('a connection queues nothing until a sentinel answers, and then outlives it', async () => {
  const server = await started(startRedis());
  const port = await freePort();
  const { redis } = connect(urlOf({ port }));
  await eventually(() =>
    expect(redis.set('early', 1)).rejects.toThrow(/no sentinel names the primary.*ECONNREFUSED/),
  );
  const sentinel = await started(startSentinel(server.port, { port }));
  await eventually(async () => expect(await redis.exists('early')).toBe(0));

  await sentinel.stop();
  const id = await redis.client('ID');
  redis.disconnect(true);
  await eventually(async () => expect(await redis.client('ID')).toBeGreaterThan(id));
});

test('the doctor names a dead sentinel and a frozen one, although Redis works', async () => {
  const server = await started(startRedis());
  const sound = await started(startSentinel(server.port));
  const frozen = await started(startSentinel(server.port));
  const dead = { port: await freePort() };
  process.kill(frozen.pid, 'SIGSTOP');
  const { stdout } = await whiskrank(['doctor', '--json'], {
    WHISKRANK_REDIS_URL: urlOf(dead, sound, frozen),
    WSK_CONFIG_FILE: '',
  });
  const { findings } = JSON.parse(stdout);
  expect(findings.filter(({ code }) => /-down$/.test(code))).toMatchObject([
    { code: 'sentinel-down', message: expect.stringMatching(`:${dead.port} .*ECONNREFUSED`) },
    { code: 'sentinel-down', message: expect.stringMatching(`:${frozen.port} .*1 of 3`) },
    { code: 'agent-down' },
  ]);
});

test('a command works over TLS, with the documented rights on the sentinel', async () => {
  const server = await started(startRedis({ password: 'first', certificates }));
  const page = readFileSync(join(REPOSITORY, 'docs/installing.md'), 'utf8');
  const port = await freePort();
  const lines = [
    ...['port 0', `tls-port ${port}`, 'tls-auth-clients no', 'tls-replication yes'],
    `tls-cert-file ${certificates.server.certFile}`,
    `tls-key-file ${certificates.server.keyFile}`,
    `tls-ca-cert-file ${certificates.caFile}`,
    'user default off',
    `user ${/^ACL SETUSER (watcher .+)/m.exec(page)![1]}`,
  ];
  await started(startSentinel(server.port, { port, lines }));
  const login = 'sentinel_username=watcher&sentinel_password=PASSWORD';
  const url = `rediss+sentinel://:first@${LOOPBACK}:${port}/${PRIMARY_NAME}?${login}`;

  expect(await portBehind(url, certificates.caFile)).toBe(server.port);
  await expect(portBehind(url, certificates.otherCaFile)).rejects.toThrow(/certificate/);
});

describe('a wrong setting', () => {
  let server, sentinel;
  beforeAll(async () => {
    server = await startRedis({ password: 's3cret-one' });
    sentinel = await startSentinel(server.port, { lines: ['requirepass s3cret-two'] });
  });
  afterAll(() => Promise.all([server?.stop(), sentinel?.stop()]));
  const url = (password: string, path: string, port = sentinel.port): string =>
    `redis+sentinel://:${password}@${LOOPBACK}:${port}/${path}`;

  test.each<[() => string, RegExp]>([
    [() => url('s3cret-one', 'main'), /no sentinel names.*NOAUTH/],
    [() => url('s3cret-one', 'main?sentinel_password=s3cret-one'), /no sentinel names.*WRONGPASS/],
    [() => url('s3cret-two', 'main?sentinel_password=s3cret-two'), /\(WRONGPASS/],
    [() => url('s3cret-one', 'other?sentinel_password=s3cret-two'), /No such master/],
    [() => url('any', 'main?sentinel_password=s3cret-one', server.port), /unknown command/],
    [() => `redis://:s3cret-two@${LOOPBACK}:${sentinel.port}`, /needs a redis\+sentinel:/],
  ])('(%#) is named to a command and in the log, without a password', async (wrongUrl, reason) => {
    const message = await portBehind(wrongUrl()).catch((error: Error) => error.message);
    expect(message).toMatch(reason);
    const { log } = connect(wrongUrl());
    await eventually(() => expect(log.join()).toContain('Redis is unreachable'));
    expect(message + log.join()).not.toContain('s3cret');
  });

  test('is a finding of the doctor, which shows no password', async () => {
    const { code, stdout, stderr } = await whiskrank(['doctor'], {
      WHISKRANK_REDIS_URL: url('s3cret-one', 'main?sentinel_password=s3cret-wrong'),
      WSK_CONFIG_FILE: '',
    });
    expect(code).toBe(1);
    expect(stdout).toContain(`${LOOPBACK}:${sentinel.port}/main`);
    expect(stdout).toContain('WRONGPASS');
    expect(stdout + stderr).not.toContain('s3cret');
  });
});
