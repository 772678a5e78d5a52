import { shiftCheckpoint, type Checkpoint } from '../../core/view/checkpoint';
import {
  BLOCK_MS,
  ENTRIES_PER_READ,
  readStream,
  STREAM_START_ID,
  type StreamEntry,
} from './event-stream';
import type { Redis } from './redis';
import { RedisClock, steadyNowMs } from './clock';

/** If two readings of the clocks differ by more than this, one of the clocks has been set. */
const TOLERANCE_MS = 10;
const SYNCHRONISE_INTERVAL_MS = 1000;
/** A reader that saw the stream's end no longer ago than this reads each entry as it comes. */
const KEEPS_UP_MS = BLOCK_MS + 250;

export interface Batch {
  /** Dated on the steady clock, in order. */
  readonly entries: readonly StreamEntry[];
  /** The dates are guesses, so no duration may be learned from them. */
  readonly isMistimed: boolean;
  /** Whether it reaches the stream's end. */
  readonly isLast: boolean;
}

/**
 * Reads the event stream, and dates its entries on the steady clock. An id gives Redis's time, but
 * ids jump when that clock is set forward, and stand still after it was set back until it has caught
 * up. An entry is then dated by its arrival here, which is right as long as the reader keeps up.
 */
export class SteadyStream {
  readonly clock: RedisClock;
  private lastDateMs = -Infinity;
  /** When the stream's end was last seen. Undefined while its history is being read. */
  private end: { atMs: number; offsetMs: number; idsStoodStill: boolean } | undefined;

  constructor(
    /** A connection that nothing else uses, since the reads block it. */
    private readonly redis: Redis,
    private readonly key: string,
  ) {
    this.clock = new RedisClock(redis);
  }

  /**
   * Treats what is read next as history. There, a jump of the clock cannot be told from a quiet
   * period.
   */
  rewind(): void {
    this.end = undefined;
    this.lastDateMs = -Infinity;
  }

  /**
   * Moves a checkpoint's times to the steady clock. One that was saved before Redis's clock was set
   * back counts as saved just now.
   */
  toSteadyClock(saved: Checkpoint): Checkpoint {
    return shiftCheckpoint(saved, Math.min(this.clock.offsetMs, steadyNowMs() - saved.atMs));
  }

  /** With `wait`, it returns once there is an entry, or after half a second. */
  async read(afterId: string, { wait }: { wait: boolean }): Promise<Batch> {
    const askedAtMs = steadyNowMs();
    const entries = await readStream(this.redis, this.key, afterId, { wait });
    const repliedAtMs = steadyNowMs();
    const { clock, end } = this;
    const newestAgeMs = (): number => clock.nowMs() - (entries.at(-1)?.atMs ?? clock.nowMs());
    const isDue = repliedAtMs - clock.synchronisedAtMs > SYNCHRONISE_INTERVAL_MS;
    if (isDue || Math.abs(newestAgeMs()) > TOLERANCE_MS) await clock.synchronise();

    const { offsetMs } = clock;
    const idsStoodStill = newestAgeMs() < -TOLERANCE_MS;
    const isLast = entries.length < ENTRIES_PER_READ;
    if (isLast) {
      this.end = { atMs: Math.min(repliedAtMs, askedAtMs + BLOCK_MS), offsetMs, idsStoodStill };
    }
    const areIdsUsable =
      !end ||
      (!idsStoodStill && !end.idsStoodStill && Math.abs(offsetMs - end.offsetMs) <= TOLERANCE_MS);
    const keepsUp = end !== undefined && repliedAtMs - end.atMs <= KEEPS_UP_MS;
    const dateOf = (entry: StreamEntry): number => {
      if (areIdsUsable) return Math.min(entry.atMs + offsetMs, repliedAtMs);
      // A reader that lags gives the earliest possible date, so that a backlog of old questions is
      // skipped and not answered.
      return keepsUp ? repliedAtMs : end.atMs;
    };
    return {
      entries: entries.map((entry) => {
        this.lastDateMs = Math.max(this.lastDateMs, dateOf(entry));
        return { id: entry.id, atMs: this.lastDateMs, text: entry.text };
      }),
      isMistimed: entries.length > 0 && (!end || (!areIdsUsable && !keepsUp)),
      isLast,
    };
  }

  /**
   * The id to read on from. It is `lastId` unless the stream now ends before that, as when a replica
   * that lagged has taken over, or the stream was made anew under an earlier clock. New entries
   * could then sort before `lastId` and be missed, while reading from the start would repeat old ones.
   */
  async resumeAfter(lastId: string): Promise<string> {
    const { redis, key } = this;
    const goesOn = async (): Promise<boolean> =>
      (await redis.xrange(key, lastId, '+', 'COUNT', 1)).length > 0;
    if (lastId === STREAM_START_ID || (await goesOn())) return lastId;
    let endId = STREAM_START_ID;
    for (let count = ENTRIES_PER_READ; count === ENTRIES_PER_READ;) {
      const entries = await readStream(redis, key, endId, { wait: false });
      endId = entries.at(-1)?.id ?? endId;
      count = entries.length;
    }
    return (await goesOn()) ? lastId : endId;
  }
}
