import { Redis } from 'ioredis';
import { whiskrank } from '../../support/cli';
import { startRedis } from '../../support/servers/redis';
import vectors from '../../vectors/protocol.json';

test('measures a Redis and an agent of its own', async () => {
  const { stdout } = await whiskrank(['bench', '--invokers', '10', '--seconds', '1', '--json']);
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({ invokers: 10, callsPerSecond: 1000 });
  expect(result.failed).toBeLessThan(result.decisions);
  for (const figure of [
    'p50Ms',
    'p99Ms',
    'decisionsPerSecond',
    'pingP50Ms',
    'poolReports',
    'timingRecords',
  ]) {
    expect(result[figure]).toBeGreaterThan(0);
  }
});

test('writes nothing to a stream that a real controller uses', async () => {
  const server = await startRedis();
  const client = new Redis(server.url);
  try {
    const event = JSON.stringify(vectors.fromController.invokers);
    await client.xadd('whiskrank:events', '*', 'json', event);
    const { code, stderr } = await whiskrank(['bench', '--redis-url', server.url]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/a real controller writes/)]);
    expect(await client.xlen('whiskrank:events')).toBe(1);
  } finally {
    client.disconnect();
    await server.stop();
  }
});

test('says what to do without redis-server', async () => {
  const { code, stderr } = await whiskrank(['bench'], { PATH: '' });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/install Redis, or give --redis-url/)]);
});
