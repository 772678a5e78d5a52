import type { Redis } from '../adapters/redis/redis';
import type { RedisClock } from '../adapters/redis/clock';
import { messageOf } from '../lib/input-error';
import { RecentMap } from '../lib/recent-map';
import { Batch, type Rosters } from '../core/experiment/batch';
import { Roster } from '../core/experiment/roster';
import type { TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from '../adapters/process/reason-counts';
import { ExperimentStore } from './experiment-store';
import type { AgentListener } from './listener';

const FLUSH_INTERVAL_MS = 1000;
/** A late call of the previous experiment must not push out the rosters of the present one. */
const EXPERIMENTS_KEPT = 4;

/** Adds the calls of a live experiment to its hash in Redis, where they outlive this agent. */
export class ExperimentTally implements AgentListener {
  private readonly store: ExperimentStore;
  private readonly rosters = new RecentMap<Rosters>(EXPERIMENTS_KEPT);
  private unsent: Batch | undefined;
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly redis: Redis,
    key: string,
    private readonly dropped: Pick<ReasonCounts, 'add'>,
    /** The windows are on Redis's clock. */
    private readonly clock: Pick<RedisClock, 'offsetMs'>,
  ) {
    this.store = new ExperimentStore(redis, key);
  }

  onSettled(call: Readonly<TrackedCall>): void {
    if (!call.experiment) return;
    const { sinceMs, windowMs, window } = call.experiment;
    if (!this.unsent || this.unsent.tally.sinceMs < sinceMs) {
      this.unsent = new Batch(sinceMs, windowMs, this.rostersOf(sinceMs));
    }
    const { tally } = this.unsent;
    if (tally.sinceMs !== sinceMs || tally.windowMs !== windowMs) return;
    this.flushSoon();
    this.unsent.add(call, window, call.placedAtMs - call.waitedMs - this.clock.offsetMs);
  }

  /** Never rejects. Call it once more before the connection closes. */
  flush(): Promise<void> {
    // A write takes many commands, so the last flush must wait for one that is under way.
    return (this.writing = this.writing.then(() => this.write()));
  }

  private async write(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.unsent;
    if (!batch) return;
    if (this.redis.status !== 'ready') return this.flushSoon();
    // A failed write is not retried, because it may have been applied although its reply was lost.
    this.unsent = undefined;
    try {
      if (!(await this.store.add(batch))) this.dropped.add('superseded-tally');
    } catch (error) {
      this.dropped.add('unsent-tally', messageOf(error));
    }
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_INTERVAL_MS).unref();
  }

  private rostersOf(sinceMs: number): Rosters {
    const key = `${sinceMs}`;
    const rosters = this.rosters.get(key) ?? { namespace: new Roster(), action: new Roster() };
    this.rosters.set(key, rosters);
    return rosters;
  }
}
