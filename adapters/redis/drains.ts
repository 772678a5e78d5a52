import { PROTOCOL_VERSION } from '../../core/protocol/controller-messages';
import { drainsSchema, phaseAt, type Drain } from '../../core/protocol/drains';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { InputError } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import { redisTimeMs } from './clock';
import type { Redis } from './redis';

const MAX_ATTEMPTS = 20;
/** Another command may have changed the key since it was read. */
const REPLACE = `
if (redis.call('get', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('set', KEYS[1], ARGV[2])
return 1`;

/** The orders that are not over, each in the phase that it has reached. */
export async function readDrains(redis: Redis, keys: RedisKeys): Promise<Drain[]> {
  return (await read(redis, keys)).drains;
}

/** Replaces the order about one invoker, or removes it. Returns the order as it then stands. */
export async function changeDrain(
  redis: Redis,
  keys: RedisKeys,
  id: number,
  change: (old: Drain | undefined, nowMs: number) => Drain | undefined,
): Promise<Drain | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { text, drains, nowMs } = await read(redis, keys);
    const old = drains.find((drain) => drain.id === id);
    const next = change(old, nowMs);
    const invokers = [...drains.filter((drain) => drain !== old), ...(next ? [next] : [])];
    // An empty list is written too, because a controller would put a missing key back.
    const nextText = JSON.stringify({ v: PROTOCOL_VERSION, invokers });
    if (await redis.eval(REPLACE, 1, keys.drains, text, nextText)) return next;
  }
  throw new InputError(`others keep changing ${keys.drains}; try again`);
}

async function read(
  redis: Redis,
  keys: RedisKeys,
): Promise<{ text: string; drains: Drain[]; nowMs: number }> {
  const [text, timeMs] = await Promise.all([redis.get(keys.drains), redisTimeMs(redis)]);
  const stored = text === null ? [] : parseJson(drainsSchema, text)?.invokers;
  if (!stored) {
    throw new InputError(
      `${keys.drains} is malformed; delete it, and the controllers put back its last good value`,
    );
  }
  const nowMs = Math.floor(timeMs);
  const drains = stored.flatMap((drain) => {
    const phase = phaseAt(drain, nowMs);
    return phase ? [{ ...drain, phase }] : [];
  });
  return { text: text ?? '', drains, nowMs };
}
