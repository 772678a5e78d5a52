import {
  endsBefore,
  ENTRIES_PER_READ,
  readStream,
  STREAM_START_ID,
  type StreamEntry,
} from '../adapters/event-stream';
import type { Logger } from '../adapters/logger';
import { pause } from '../adapters/pause';
import { unlessWrongType, type Redis } from '../adapters/redis';
import type { RedisClock } from '../adapters/redis-clock';
import { redisStartMs } from '../adapters/redis-start';
import { messageOf } from '../core/input-error';
import { parseJson } from '../core/protocol/parse-json';
import type { RedisKeys } from '../core/protocol/redis-keys';
import {
  checkpointSchema,
  restoreCheckpoint,
  takeCheckpoint,
  type Checkpoint,
} from '../core/view/checkpoint';
import type { AgentCounters } from './counters';
import type { Dispatcher } from './dispatcher';
import { jsonInTurns } from './json-in-turns';

const RETRY_DELAY_MS = 100;
const HEARTBEAT_INTERVAL_MS = 250;
const HOUSEKEEPING_INTERVAL_MS = 10_000;
/** With more entries waiting than this, the answers to several share one write. */
const BUSY_ENTRIES = 16;
const ENTRIES_PER_WRITE = 48;

export interface StreamLoopOptions {
  /** For the blocking read alone. */
  readonly reader: Redis;
  readonly writer: Redis;
  readonly control: Redis;
  readonly keys: RedisKeys;
  readonly clock: RedisClock;
  readonly dispatcher: Dispatcher;
  readonly counters: AgentCounters;
  readonly logger: Logger;
}

/** Rebuilds the view from the checkpoint and the stream, then follows the stream in order. */
export class StreamLoop {
  private lastId: string | undefined = undefined;
  /** What is older may tell of a cluster that has restarted along with Redis. */
  private redisStartMs = 0;
  private replayed = false;
  private following = false;

  constructor(private readonly options: StreamLoopOptions) {}

  /** Whether a call that arrives now could be answered. */
  get ready(): boolean {
    return this.following && this.options.writer.status === 'ready';
  }

  async run(signal: AbortSignal): Promise<void> {
    const { reader, writer, control, dispatcher, counters } = this.options;
    const housekeeping = this.keepHouse(signal);
    // An agent that has lost the stream sees no container free, so its silence releases the calls.
    const heartbeat = setInterval(
      () => this.ready && dispatcher.sendHeartbeats(),
      HEARTBEAT_INTERVAL_MS,
    );
    while (!signal.aborted) {
      try {
        const connections = [reader, writer, control];
        if (connections.every(({ status }) => status === 'ready')) await this.follow(signal);
      } catch (error) {
        counters.dropped.add('stream-read-failed', messageOf(error));
      }
      this.following = false;
      await pause(RETRY_DELAY_MS, signal);
    }
    clearInterval(heartbeat);
    await housekeeping;
    dispatcher.view.settleCompleted();
    await this.saveCheckpoint();
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const { reader, keys, clock, dispatcher } = this.options;
    await clock.synchronise();
    this.lastId ??= await this.loadCheckpoint();
    // In a stream made anew under an earlier clock, entries would sort before our last one.
    if (await endsBefore(reader, keys.eventStream, this.lastId)) this.lastId = STREAM_START_ID;
    if (!this.replayed) await this.replay(signal);
    this.following = true;
    while (!signal.aborted) {
      const entries = await readStream(reader, keys.eventStream, this.lastId, { wait: true });
      for (let start = 0; start < entries.length; start += ENTRIES_PER_WRITE) {
        await this.dispatch(
          entries.slice(start, start + ENTRIES_PER_WRITE),
          entries.length > BUSY_ENTRIES,
        );
      }
      await dispatcher.passTime(entries.at(-1)?.atMs ?? clock.nowMs());
    }
  }

  private async dispatch(entries: readonly StreamEntry[], isBusy: boolean): Promise<void> {
    const { dispatcher, writer } = this.options;
    const corked = isBusy ? writer.stream : undefined;
    corked?.cork();
    try {
      for (const entry of entries) {
        try {
          const deciding = dispatcher.onEntry(entry);
          if (deciding) await deciding;
        } finally {
          // Only now, or a checkpoint could claim an event that still waits for its turn.
          this.lastId = entry.id;
        }
      }
    } finally {
      corked?.uncork();
    }
  }

  private async replay(signal: AbortSignal): Promise<void> {
    const { reader, keys, dispatcher, logger } = this.options;
    let events = 0;
    while (!this.replayed && !signal.aborted) {
      const entries = await readStream(reader, keys.eventStream, this.lastId!, { wait: false });
      for (const entry of entries) {
        this.lastId = entry.id;
        if (!this.predatesRedis(entry.id)) dispatcher.replay(entry);
      }
      events += entries.length;
      this.replayed = entries.length < ENTRIES_PER_READ;
    }
    logger.info({ events }, 'replayed the stream');
  }

  /** Returns the id after which the stream is still to be read. */
  private async loadCheckpoint(): Promise<string> {
    const { control, keys, dispatcher, counters } = this.options;
    this.redisStartMs = await redisStartMs(control);
    const text = await unlessWrongType(control.get(keys.checkpoint), '');
    if (text === null) return STREAM_START_ID;
    const checkpoint = parseJson(checkpointSchema, text);
    if (!checkpoint) {
      counters.dropped.add('bad-checkpoint', 'rebuilding from the stream alone');
      return STREAM_START_ID;
    }
    const isOld = this.predatesRedis(checkpoint.streamId);
    restoreCheckpoint(dispatcher.view, isOld ? learnedPartOf(checkpoint) : checkpoint);
    return checkpoint.streamId;
  }

  private predatesRedis(streamId: string): boolean {
    return parseInt(streamId, 10) < this.redisStartMs;
  }

  private async keepHouse(signal: AbortSignal): Promise<void> {
    while (await pause(HOUSEKEEPING_INTERVAL_MS, signal)) {
      if (!this.ready) continue;
      // If this fails the old offset serves, and the connection reports the outage.
      await this.options.clock.synchronise().catch(() => undefined);
      await this.saveCheckpoint();
    }
  }

  private async saveCheckpoint(): Promise<void> {
    const { control, keys, clock, dispatcher, counters } = this.options;
    if (!dispatcher.isActive) return;
    const checkpoint = takeCheckpoint(dispatcher.view, this.lastId!, clock.nowMs());
    await control
      .set(keys.checkpoint, await jsonInTurns(checkpoint))
      .catch((error) => counters.dropped.add('unsaved-checkpoint', messageOf(error)));
  }
}

/** Each controller that still runs sends a snapshot when it connects, which gives the rest. */
function learnedPartOf(checkpoint: Checkpoint): Checkpoint {
  const invokers = checkpoint.invokers.map((invoker) => ({ ...invoker, idleContainers: [] }));
  return { ...checkpoint, positions: [], lists: [], calls: [], invokers };
}
