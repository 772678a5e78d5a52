import type { Redis } from './redis';

/**
 * When this Redis started, on its own clock and up to two seconds early. Whatever is older came
 * from its disk. It is 0 where that cannot be told: INFO is refused, or the clock was set back.
 */
export async function redisStartMs(redis: Redis): Promise<number> {
  const [[nowS], info] = await Promise.all([redis.time(), redis.info('server').catch(() => '')]);
  const uptimeS = /^uptime_in_seconds:(\d+)/m.exec(info)?.[1];
  return uptimeS === undefined ? 0 : 1000 * (Number(nowS) - Number(uptimeS));
}
