import { once } from 'node:events';
import { createLogger } from '../../../adapters/process/logger';
import { Outbox } from '../../../adapters/redis/outbox';
import { connectRedis } from '../../../adapters/redis/redis';
import { commandStart, word } from '../../../adapters/redis/resp';
import { setChunks } from '../../../adapters/redis/set-chunks';
import { startRedis } from '../../support/servers/redis';

let server;
let redis;

beforeEach(async () => {
  server = await startRedis();
  redis = connectRedis({ WHISKRANK_REDIS_URL: server.url }, createLogger('test', 'silent'));
  await once(redis, 'ready');
});

afterEach(async () => {
  redis.disconnect();
  await server.stop();
});

test("each encoded command gets its own reply or error, among the client's own", async () => {
  const heard = [];
  const receiver = redis.receiverOf(
    'rpush',
    (reply) => heard.push(reply),
    (error) => heard.push(error.message.split(' ')[0]),
  );
  const push = (key, text) => commandStart(['rpush', key], 1) + word(text);
  const outbox = new Outbox(redis);
  await setChunks(redis, 'text', [Buffer.from('grö'), Buffer.from('ße')]);
  outbox.hold();
  outbox.send(push('list', 'größe'), receiver);
  outbox.send(push('text', 'refused'), receiver);
  expect(await redis.llen('list')).toBe(0);
  outbox.release();
  outbox.send(push('list', ''), receiver);
  expect(await redis.lrange('list', 0, -1)).toEqual(['größe', '']);
  expect(await redis.get('text')).toBe('größe');
  expect(heard).toEqual([1, 'WRONGTYPE', 2]);
});

test('an encoded command fails when the server stays silent, and while it is away', async () => {
  const send = (...words) =>
    new Promise((resolve, reject) => {
      redis.sendEncoded(commandStart(words, 0), [redis.receiverOf(words[0], resolve, reject)]);
    });
  await expect(send('blpop', 'never', 0)).rejects.toThrow(/Socket timeout/);
  redis.disconnect();
  await expect(send('ping')).rejects.toThrow();
});
