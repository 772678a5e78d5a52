import type { Redis } from './redis';

/** Redis's clock, which also dates the stream's entries, read without a round trip. */
export class RedisClock {
  private offsetMs = Date.now() - performance.now();

  constructor(private readonly redis: Redis) {}

  nowMs(): number {
    return performance.now() + this.offsetMs;
  }

  /** Errs behind by up to a round trip, so that a fresh call is never taken for expired. */
  async synchronise(): Promise<void> {
    const [seconds, microseconds] = await this.redis.time();
    this.offsetMs = Number(seconds) * 1000 + Number(microseconds) / 1000 - performance.now();
  }
}
