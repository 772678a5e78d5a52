import type { Redis } from 'ioredis';
import { z } from 'zod';
import { InputError, messageOf } from '../../lib/input-error';
import { DEFAULT_REDIS_PREFIX } from '../../core/protocol/redis-keys';
import type { Logger } from '../process/logger';
import { COMMAND_TIMEOUT_MS, RedisConnection, type ConnectionOptions } from './connection';
import { readCertificates } from '../network/tls';
import { SentinelConnection } from './sentinel-connection';
import { isSentinelUrl, parseSentinelUrl } from './sentinel-url';
import { redisUrlSchema } from './url';

export { COMMAND_TIMEOUT_MS, redisUrlSchema };
export type { Redis, RedisConnection };

/** The variables that every daemon shares; spread them into its own schema. */
export const redisVariables = {
  WHISKRANK_REDIS_URL: redisUrlSchema.default('redis://127.0.0.1:6379'),
  WHISKRANK_REDIS_PREFIX: z.string().default(DEFAULT_REDIS_PREFIX),
  WHISKRANK_REDIS_CA_FILE: z.string().optional(),
};

export interface RedisAddress {
  readonly WHISKRANK_REDIS_URL: string;
  readonly WHISKRANK_REDIS_CA_FILE?: string;
}

export function connectRedis(
  address: RedisAddress,
  logger: Logger,
  options: ConnectionOptions = {},
): RedisConnection {
  const { WHISKRANK_REDIS_URL: url } = address;
  const allOptions = { ...options, ...tlsOptions(address) };
  return isSentinelUrl(url)
    ? new SentinelConnection(parseSentinelUrl(url), allOptions, logger)
    : new RedisConnection(url, allOptions, logger);
}

export function tlsOptions(address: RedisAddress): { tls?: { ca: string } } {
  const { WHISKRANK_REDIS_URL: url, WHISKRANK_REDIS_CA_FILE: path } = address;
  const variable = 'WHISKRANK_REDIS_CA_FILE';
  if (path === undefined) return {};
  if (!url.startsWith('rediss')) {
    throw new InputError(`${variable}: it needs a rediss:// URL, or a rediss+sentinel:// one`);
  }
  return { tls: { ca: readCertificates({ variable, path }) } };
}

/** Gives `instead` if the key holds another type of value, as one that was set by hand may. */
export function unlessWrongType<Value>(reading: Promise<Value>, instead: Value): Promise<Value> {
  return reading.catch((error: unknown) => {
    if (messageOf(error).startsWith('WRONGTYPE')) return instead;
    throw error;
  });
}

/**
 * Deletes `key` and runs `command` on it, even if Redis is full. That works because Redis never
 * refuses a deletion, and lets a script finish once it has written. Use it only for a value of
 * about the old one's size.
 */
export async function replaceKey(
  redis: Redis,
  key: string,
  command: 'set' | 'hset',
  ...values: string[]
): Promise<void> {
  const script = `redis.call('del', KEYS[1]) redis.call('${command}', KEYS[1], unpack(ARGV))`;
  await redis.eval(script, 1, key, ...values);
}

export interface Subscription {
  readonly redis: RedisConnection;
  readonly stop: () => void;
}

/** Follows a channel across outages, on a connection of its own. */
export function subscribe(
  address: RedisAddress,
  logger: Logger,
  channel: string,
  onMessage: (text: string) => void,
): Subscription {
  const redis = connectRedis(address, logger, { subscribes: true });
  const onFailure = (error: Error): void => {
    // The connection reports its own loss, but not a channel that the user may not read.
    if (error.name === 'ReplyError') redis.emit('error', error);
  };
  // Repeating it is harmless, covers a failed attempt, and gives the watchdog a reply to wait for.
  const renew = (): void => void redis.subscribe(channel).catch(onFailure);
  const timer = setInterval(renew, COMMAND_TIMEOUT_MS);
  redis.on('ready', renew);
  redis.on('message', (_channel: string, text: string) => onMessage(text));
  const stop = (): void => {
    clearInterval(timer);
    redis.disconnect();
  };
  return { redis, stop };
}
