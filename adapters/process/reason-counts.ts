import type { Logger } from './logger';

/** Reasons come partly from the wire, so their number is capped. */
const MAX_REASONS = 64;
const LOG_INTERVAL_MS = 10_000;

/** Counts of one kind of mishap by reason. Each reason is logged, at most every ten seconds. */
export class ReasonCounts {
  lastDetail: string | undefined = undefined;
  private readonly reasons = new Map<string, { count: number; loggedAtMs: number }>();

  constructor(
    private readonly logger: Logger,
    private readonly message: string,
    private readonly unloggedReasons: readonly string[] = [],
  ) {}

  add(reason: string, detail?: string, count = 1): void {
    const key = this.reasons.has(reason) || this.reasons.size < MAX_REASONS ? reason : 'other';
    const entry = this.reasons.get(key) ?? { count: 0, loggedAtMs: -Infinity };
    this.reasons.set(key, entry);
    entry.count += count;
    this.lastDetail = detail;
    if (this.unloggedReasons.includes(key)) return;
    if (performance.now() - entry.loggedAtMs < LOG_INTERVAL_MS) return;
    entry.loggedAtMs = performance.now();
    this.logger.warn({ reason: key, detail, total: entry.count }, this.message);
  }

  toJSON(): Record<string, number> {
    return Object.fromEntries([...this.reasons].map(([reason, { count }]) => [reason, count]));
  }
}
