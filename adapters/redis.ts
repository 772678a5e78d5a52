import { Redis } from 'ioredis';
import { z } from 'zod';
import { InputError, messageOf } from '../core/input-error';
import { DEFAULT_REDIS_PREFIX } from '../core/protocol/redis-keys';
import type { Logger } from './logger';
import { readCertificates } from './tls';

export type { Redis };

export const redisUrlSchema = z
  .url({
    protocol: /^rediss?$/,
    error: 'expected a URL such as redis://127.0.0.1:6379',
    abort: true,
  })
  .refine((url) => /^\/?\d*$/.test(new URL(url).pathname), 'the database must be a number')
  .refine((url) => !/%(?![\da-f]{2})/i.test(url), 'write a "%" in the password as %25');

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

export const COMMAND_TIMEOUT_MS = 2000;
const MAX_RECONNECT_DELAY_MS = 1000;

/**
 * A connection that reconnects for ever and never queues: during an outage commands fail at once,
 * because an answer or a sample that arrives late is worse than none.
 */
export function connectRedis(address: RedisAddress, logger: Logger): Redis {
  const redis = new Redis(address.WHISKRANK_REDIS_URL, {
    ...tlsOptions(address),
    // RESP3 would need Redis 6.
    protocol: 2,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    connectTimeout: COMMAND_TIMEOUT_MS,
    // The watchdog: a connection that owes a reply and stays silent is dropped and made anew.
    // That fails its commands too, at less cost than a timer for each.
    socketTimeout: COMMAND_TIMEOUT_MS,
    retryStrategy: (attempt) => Math.min(attempt * 100, MAX_RECONNECT_DELAY_MS),
  });
  let outageLogged = false;
  redis.on('error', (error: Error & { command?: { name: string } }) => {
    // The client would carry on in database 0, which may be another cluster's.
    if (error.command?.name === 'select') redis.disconnect(true);
    // Only the message: a failed login's error object carries the password.
    if (!outageLogged) logger.warn({ reason: messageOf(error) }, 'Redis is unreachable');
    outageLogged = true;
  });
  redis.on('ready', () => {
    if (outageLogged) logger.info('Redis is reachable again');
    outageLogged = false;
  });
  return redis;
}

function tlsOptions(address: RedisAddress): { tls?: { ca: string } } {
  const { WHISKRANK_REDIS_URL: url, WHISKRANK_REDIS_CA_FILE: path } = address;
  const variable = 'WHISKRANK_REDIS_CA_FILE';
  if (path === undefined) return {};
  if (!url.startsWith('rediss:')) throw new InputError(`${variable}: it needs a rediss:// URL`);
  return { tls: { ca: readCertificates({ variable, path }) } };
}

/** Holds the connection's commands back until the work in hand is done, to save system calls. */
export function writeTogether({ status, stream }: Redis): void {
  if (status !== 'ready' || stream.writableCorked) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

/** Follows a channel across outages. `redis` can serve nothing else. Returns a way to stop. */
export function subscribe(
  redis: Redis,
  channel: string,
  onMessage: (text: string) => void,
): () => void {
  // Repeating it is harmless, covers a failed attempt, and gives the watchdog a reply to wait for.
  const renew = (): void => void redis.subscribe(channel).catch(() => undefined);
  const timer = setInterval(renew, COMMAND_TIMEOUT_MS);
  redis.on('ready', renew);
  redis.on('message', (_channel: string, text: string) => onMessage(text));
  if (redis.status === 'ready') renew();
  return () => {
    clearInterval(timer);
    redis.disconnect();
  };
}
