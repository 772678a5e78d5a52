import type { Redis } from './redis';

export async function redisTimeMs(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return Number(seconds) * 1000 + Number(microseconds) / 1000;
}

/** Redis's clock, which also dates the stream's entries, read without a round trip. */
export class RedisClock {
  private offsetMs = Date.now() - performance.now();

  constructor(private readonly redis: Redis) {}

  nowMs(): number {
    return performance.now() + this.offsetMs;
  }

  /** Errs behind by up to a round trip, so that a fresh call is never taken for expired. */
  async synchronise(): Promise<void> {
    this.offsetMs = (await redisTimeMs(this.redis)) - performance.now();
  }
}
