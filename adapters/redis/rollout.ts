import { messageOf } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { rolloutSchema, type Rollout, type StoredRollout } from '../../core/protocol/rollout';
import { replaceKey, unlessWrongType, type Redis } from './redis';

export async function readRollout(redis: Redis, keys: RedisKeys): Promise<StoredRollout> {
  const text = await unlessWrongType(redis.get(keys.rollout), '');
  return text === null ? 'unset' : (parseJson(rolloutSchema, text) ?? 'malformed');
}

/** It is stored even if Redis is full. The result is then the server's complaint. */
export async function writeRollout(
  redis: Redis,
  keys: RedisKeys,
  rollout: Rollout,
): Promise<string | undefined> {
  const text = JSON.stringify(rollout);
  try {
    await redis.set(keys.rollout, text);
    return undefined;
  } catch (error) {
    if (!messageOf(error).startsWith('OOM')) throw error;
    await replaceKey(redis, keys.rollout, 'set', text);
    return messageOf(error);
  }
}
