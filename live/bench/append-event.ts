import type { Redis } from '../../adapters/redis/redis';
import { STREAM_FIELD } from '../../core/protocol/redis-keys';
import { writeTogether } from './write-together';

/** The plugin's default. */
const STREAM_LENGTH = '100000';

/**
 * Like the plugin, it sends all ready events in one write. A failed write shows up as a question
 * without an answer.
 */
export function appendEvent(redis: Redis, stream: string, text: string): void {
  writeTogether(redis);
  redis.xadd(stream, 'MAXLEN', '~', STREAM_LENGTH, '*', STREAM_FIELD, text).catch(() => undefined);
}
