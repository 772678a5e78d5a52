import { parseJson } from '../core/protocol/parse-json';
import type { RedisKeys } from '../core/protocol/redis-keys';
import { rolloutSchema, type StoredRollout } from '../core/protocol/rollout';
import type { Redis } from './redis';

export async function readRollout(redis: Redis, keys: RedisKeys): Promise<StoredRollout> {
  try {
    const text = await redis.get(keys.rollout);
    return text === null ? 'unset' : (parseJson(rolloutSchema, text) ?? 'malformed');
  } catch (error) {
    if ((error as Error).message.startsWith('WRONGTYPE')) return 'malformed';
    throw error;
  }
}
