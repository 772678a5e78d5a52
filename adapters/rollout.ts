import { parseJson } from '../core/protocol/parse-json';
import type { RedisKeys } from '../core/protocol/redis-keys';
import { rolloutSchema, type StoredRollout } from '../core/protocol/rollout';
import { unlessWrongType, type Redis } from './redis';

export async function readRollout(redis: Redis, keys: RedisKeys): Promise<StoredRollout> {
  const text = await unlessWrongType(redis.get(keys.rollout), '');
  return text === null ? 'unset' : (parseJson(rolloutSchema, text) ?? 'malformed');
}
