import type { Redis } from './redis';

export async function redisTimeMs(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return Number(seconds) * 1000 + Number(microseconds) / 1000;
}

/** The time of day at which this process began, plus the time since. No setting of a clock moves it. */
export function steadyNowMs(): number {
  return performance.timeOrigin + performance.now();
}

/** Where Redis's clock, which can be set at any moment, stands against the steady one. */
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
    // Redis read its clock between those two moments. A slow reply is no reason to change.
    const steadyMs = redisMs + this.offsetMs;
    if (steadyMs >= askedAtMs && steadyMs <= this.synchronisedAtMs) return;
    this.offsetMs = this.synchronisedAtMs - redisMs;
  }
}
