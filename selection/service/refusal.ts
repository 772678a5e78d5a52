import { RateLimiterMemory } from 'rate-limiter-flexible';

export const STATUS_BY_REASON = {
  'bad-request': 400,
  'bad-key': 401,
  'no-route': 404,
  'no-match': 404,
  'unknown-selection': 404,
  'too-large': 413,
  'too-many-actions': 422,
  'too-fast': 429,
  internal: 500,
  'no-controller': 502,
  full: 503,
} as const;

/** Its message is for the caller. A `cause` is for the operator's log. */
export class Refusal extends Error {
  constructor(
    readonly reason: keyof typeof STATUS_BY_REASON,
    message: string,
    readonly details: { readonly criterion?: string; readonly cause?: unknown } = {},
  ) {
    super(message);
  }
}

export class RateLimit {
  private readonly limiter: RateLimiterMemory;
  /** Made only once, because capturing a stack trace for each request would make a flood costly. */
  private readonly refusal: Refusal;

  constructor(perSecond: number, what: string) {
    this.limiter = new RateLimiterMemory({ points: perSecond, duration: 1 });
    this.refusal = new Refusal('too-fast', `at most ${perSecond} ${what} a second`);
  }

  async take(key: string): Promise<void> {
    await this.limiter.consume(key).catch(() => Promise.reject(this.refusal));
  }
}
