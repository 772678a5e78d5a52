import type { Redis } from './redis';

export async function redisTimeMs(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return Number(seconds) * 1000 + Number(microseconds) / 1000;
}

/**
 * The steady clock: the time of day at which this process began, plus the monotonic time since.
 * Setting the system's clock does not move it.
 */
export function steadyNowMs(): number {
  return performance.timeOrigin + performance.now();
}

/**
 * Tracks the offset between Redis's clock, which can be set at any moment, and the steady clock.
 */
export class RedisClock {
  /** Add it to a time on Redis's clock to get the steady time. It errs late by up to a round trip. */
  offsetMs = 0;
  synchronisedAtMs = -Infinity;

  constructor(private readonly redis: Redis) {}

  nowMs(): number {
    return steadyNowMs() - this.offsetMs;
  }

  async synchronise(): Promise<void> {
    const askedAtMs = steadyNowMs();
    const redisMs = await redisTimeMs(this.redis);
    this.synchronisedAtMs = steadyNowMs();
    // Redis read its clock between the request and the reply. If the present offset agrees with
    // that, keep it, so that a slow reply does not move it.
    const steadyMs = redisMs + this.offsetMs;
    if (steadyMs >= askedAtMs && steadyMs <= this.synchronisedAtMs) return;
    this.offsetMs = this.synchronisedAtMs - redisMs;
  }
}
