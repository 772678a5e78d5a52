import { randomBytes } from 'node:crypto';
import { createLogger } from '../../../adapters/process/logger';
import { connectRedis } from '../../../adapters/redis/redis';
import { setInChunks } from '../../../adapters/redis/set-in-chunks';
import { eventually } from '../../../benchmarks/support/eventually';
import { startRedis } from '../../support/servers/redis';

const KEY = 'größe\r\n:checkpoint';
let server, redis;

beforeEach(async () => {
  server = await startRedis();
  redis = connectRedis({ WHISKRANK_REDIS_URL: server.url }, createLogger('test', 'silent'));
  await eventually(() => expect(redis.status).toBe('ready'));
});

afterEach(async () => {
  redis.disconnect();
  await server.stop();
});

test('a value larger than the socket takes at once arrives whole, in its turn', async () => {
  const chunks = [Buffer.alloc(0), ...Array.from({ length: 300 }, () => randomBytes(65_000))];
  const [before, , after] = await Promise.all([
    redis.get(KEY),
    setInChunks(redis, KEY, chunks),
    redis.getBuffer(KEY),
  ]);
  expect([before, after.equals(Buffer.concat(chunks))]).toEqual([null, true]);
});

test('a refusal is thrown, and leaves the old value and the connection as they were', async () => {
  await redis.set(KEY, 'old');
  await redis.config('SET', 'maxmemory', 1);
  await expect(setInChunks(redis, KEY, [Buffer.from('new')])).rejects.toThrow('OOM');
  expect(await redis.get(KEY)).toBe('old');
});
