import type { Redis } from '../adapters/redis/redis';
import type { RedisClock } from '../adapters/redis/clock';
import { messageOf } from '../lib/input-error';
import {
  countFields,
  countsOf,
  emptyTally,
  LEFT_OUT_SHARE,
  MAX_WINDOWS,
  TALLY_VERSION,
  type Tally,
} from '../core/protocol/experiment';
import { completionMsOf, type TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from '../adapters/process/reason-counts';
import type { AgentListener } from './listener';

const FLUSH_INTERVAL_MS = 1000;

/**
 * A script is atomic, so a reader never sees half a flush. It returns 0 if the hash belongs to
 * another experiment.
 */
const ADD_SCRIPT = `
local key = KEYS[1]
local held = redis.call('HMGET', key, 'v', 'sinceMs', 'windowMs')
if (tonumber(held[2]) or -1) < tonumber(ARGV[2]) then
  redis.call('DEL', key)
  redis.call('HSET', key, 'v', ARGV[1], 'sinceMs', ARGV[2], 'windowMs', ARGV[3])
elseif held[1] ~= ARGV[1] or held[2] ~= ARGV[2] or held[3] ~= ARGV[3] then
  return 0
end
for field, value in pairs({ lastWindow = ARGV[4], longestFctMs = ARGV[5] }) do
  if (tonumber(redis.call('HGET', key, field)) or -1) < tonumber(value) then
    redis.call('HSET', key, field, value)
  end
end
for i = 6, #ARGV, 2 do redis.call('HINCRBY', key, ARGV[i], ARGV[i + 1]) end
return 1`;

/** Adds the calls of a live experiment to its hash in Redis, where they outlive this agent. */
export class ExperimentTally implements AgentListener {
  private unsent: Tally | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly dropped: Pick<ReasonCounts, 'add'>,
    /** The windows are on Redis's clock. */
    private readonly clock: Pick<RedisClock, 'offsetMs'>,
  ) {}

  onSettled(call: Readonly<TrackedCall>): void {
    const { experiment, timing } = call;
    if (!experiment) return;
    const { sinceMs, windowMs, window } = experiment;
    if (!this.unsent || this.unsent.sinceMs < sinceMs) this.unsent = emptyTally(sinceMs, windowMs);
    const tally = this.unsent;
    if (tally.sinceMs !== sinceMs || tally.windowMs !== windowMs) return;
    this.flushSoon();

    const arrivedAtMs = call.placedAtMs - call.waitedMs - this.clock.offsetMs;
    const fctMs = completionMsOf(call);
    tally.lastWindow = Math.max(tally.lastWindow, window);
    tally.longestFctMs = Math.max(tally.longestFctMs, Math.ceil(fctMs));
    const countsFromMs = sinceMs + (window + LEFT_OUT_SHARE) * windowMs;
    if (arrivedAtMs < countsFromMs || window >= MAX_WINDOWS) return;

    const counts = countsOf(tally, window);
    counts.calls++;
    counts.totalFctMs += fctMs;
    if (timing) counts.timedCalls++;
    if (timing && timing.initMs > 0) counts.coldStarts++;
    if (call.fallback !== null) counts.fallbacks++;
    if (call.acknowledgement !== 'ok') counts.failures++;
  }

  /** Never rejects. Call it once more before the connection closes. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const tally = this.unsent;
    if (!tally) return;
    if (this.redis.status !== 'ready') return this.flushSoon();
    // A failed write is not retried, because it may have been applied although its reply was lost.
    this.unsent = undefined;
    const { sinceMs, windowMs, lastWindow, longestFctMs } = tally;
    const head = [TALLY_VERSION, sinceMs, windowMs, lastWindow, longestFctMs];
    try {
      const added = await this.redis.eval(ADD_SCRIPT, 1, this.key, ...head, ...countFields(tally));
      if (added === 0) this.dropped.add('superseded-tally');
    } catch (error) {
      this.dropped.add('unsent-tally', messageOf(error));
    }
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_INTERVAL_MS).unref();
  }
}
