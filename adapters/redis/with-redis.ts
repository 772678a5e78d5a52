import { once } from 'node:events';
import { z } from 'zod';
import { readEnvironment } from '../process/environment';
import { createLogger } from '../process/logger';
import { COMMAND_TIMEOUT_MS, connectRedis, redisVariables, type Redis } from './redis';
import type { ConnectionOptions } from './connection';
import { describeRedisUrl } from './url';
import { InputError, messageOf } from '../../lib/input-error';
import { redisKeys, type RedisKeys } from '../../core/protocol/redis-keys';

/** For a command that talks to a running installation, through the daemons' own variables. */
export async function withRedis<Result>(
  work: (redis: Redis, keys: RedisKeys) => Promise<Result>,
  settings = readEnvironment(z.object(redisVariables), process.env),
  options: ConnectionOptions = {},
): Promise<Result> {
  const place = describeRedisUrl(settings.WHISKRANK_REDIS_URL);
  const redis = connectRedis(settings, createLogger('whiskrank', 'silent'), options);
  try {
    await once(redis, 'ready', { signal: AbortSignal.timeout(2 * COMMAND_TIMEOUT_MS) });
  } catch (error) {
    redis.disconnect();
    throw new InputError(
      `cannot reach Redis at ${place} (${messageOf(error)}); check WHISKRANK_REDIS_URL`,
    );
  }
  try {
    return await work(redis, redisKeys(settings.WHISKRANK_REDIS_PREFIX));
  } catch (error) {
    const isConnected = redis.status === 'ready' && redis.stream.writable;
    if (isConnected && (error as Error).name !== 'ReplyError') throw error;
    throw new InputError(`Redis at ${place} failed: ${messageOf(error)}`);
  } finally {
    redis.disconnect();
  }
}
