import { STREAM_START_ID, type StreamEntry } from '../adapters/redis/event-stream';
import type { Logger } from '../adapters/process/logger';
import { pause } from '../adapters/process/pause';
import { unlessWrongType, type Redis, type RedisConnection } from '../adapters/redis/redis';
import { steadyNowMs } from '../adapters/redis/clock';
import { setInChunks } from '../adapters/redis/set-in-chunks';
import { redisStartMs } from '../adapters/redis/start-time';
import type { SteadyStream } from '../adapters/redis/steady-stream';
import { messageOf } from '../lib/input-error';
import { parseJson } from '../lib/parse-json';
import type { RedisKeys } from '../core/protocol/redis-keys';
import { checkpointSchema, restoreCheckpoint, type Checkpoint } from '../core/view/checkpoint';
import { checkpointText } from './checkpoint-text';
import type { AgentCounters } from './counters';
import type { Dispatcher } from './dispatcher';

const RETRY_DELAY_MS = 100;
const HEARTBEAT_INTERVAL_MS = 250;
const HOUSEKEEPING_INTERVAL_MS = 10_000;
/** With more entries waiting than this, the answers to several share one write. */
const BUSY_ENTRIES = 16;
const ENTRIES_PER_WRITE = 48;

export interface StreamLoopOptions {
  /** The connection of `stream`. */
  readonly reader: Redis;
  readonly writer: RedisConnection;
  readonly control: Redis;
  readonly keys: RedisKeys;
  readonly stream: SteadyStream;
  readonly dispatcher: Dispatcher;
  readonly counters: AgentCounters;
  readonly logger: Logger;
}

/** Rebuilds the view from the checkpoint and the stream, then follows the stream in order. */
export class StreamLoop {
  private lastId: string | undefined = undefined;
  /**
   * Events from before this are not replayed, because the invokers may have restarted along with
   * Redis.
   */
  private redisStartMs = 0;
  private replayed = false;
  private following = false;
  /** Those of the last checkpoint. */
  private readonly spareBuffers: Buffer[] = [];

  constructor(private readonly options: StreamLoopOptions) {}

  /** Whether a call that arrives now could be answered. */
  get ready(): boolean {
    return this.following && this.options.writer.status === 'ready';
  }

  async run(signal: AbortSignal): Promise<void> {
    const { reader, writer, control, dispatcher, counters } = this.options;
    const housekeeping = this.keepHouse(signal);
    // An agent that has lost the stream cannot see containers becoming free. It stops its
    // heartbeat, so that the plugin places the held calls.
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
    const { stream, writer, dispatcher } = this.options;
    // A replica accepts PUBLISH, so after a failover the writer would get no error. It has to ask.
    await writer.confirmPrimary();
    await stream.clock.synchronise();
    this.lastId ??= await this.loadCheckpoint();
    this.lastId = await stream.resumeAfter(this.lastId);
    if (!this.replayed) await this.replay(signal);
    this.following = true;
    while (!signal.aborted) {
      const { entries, isMistimed } = await stream.read(this.lastId, { wait: true });
      if (isMistimed) dispatcher.view.distrustTimes(steadyNowMs());
      if (entries.length === 0) this.lastId = await stream.resumeAfter(this.lastId);
      for (let start = 0; start < entries.length; start += ENTRIES_PER_WRITE) {
        await this.dispatch(
          entries.slice(start, start + ENTRIES_PER_WRITE),
          entries.length > BUSY_ENTRIES,
        );
      }
      await dispatcher.passTime(entries.at(-1)?.atMs ?? steadyNowMs());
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
          // The id advances only afterwards, or a checkpoint could cover an event that has not yet
          // been applied.
          this.lastId = entry.id;
        }
      }
    } finally {
      corked?.uncork();
    }
  }

  private async replay(signal: AbortSignal): Promise<void> {
    const { stream, dispatcher, logger } = this.options;
    let events = 0;
    while (!this.replayed && !signal.aborted) {
      const { entries, isLast } = await stream.read(this.lastId!, { wait: false });
      // This is needed even with no entry to replay, as the clock may have been set since the
      // checkpoint was saved.
      dispatcher.view.distrustTimes(steadyNowMs());
      for (const entry of entries) {
        this.lastId = entry.id;
        if (!this.predatesRedis(entry.id)) dispatcher.replay(entry);
      }
      events += entries.length;
      this.replayed = isLast;
    }
    logger.info({ events }, 'replayed the stream');
  }

  /** Returns the id after which the stream is still to be read. */
  private async loadCheckpoint(): Promise<string> {
    const { control, keys, stream, dispatcher, counters } = this.options;
    this.redisStartMs = await redisStartMs(control);
    const text = await unlessWrongType(control.get(keys.checkpoint), '');
    if (text === null) return STREAM_START_ID;
    const checkpoint = parseJson(checkpointSchema, text);
    if (!checkpoint) {
      counters.dropped.add('bad-checkpoint', 'rebuilding from the stream alone');
      return STREAM_START_ID;
    }
    const isOld = this.predatesRedis(checkpoint.streamId);
    const steady = stream.toSteadyClock(checkpoint);
    restoreCheckpoint(dispatcher.view, isOld ? learnedPartOf(steady) : steady);
    return checkpoint.streamId;
  }

  private predatesRedis(streamId: string): boolean {
    return parseInt(streamId, 10) < this.redisStartMs;
  }

  private async keepHouse(signal: AbortSignal): Promise<void> {
    while (await pause(HOUSEKEEPING_INTERVAL_MS, signal)) {
      if (this.ready) await this.saveCheckpoint();
    }
  }

  private async saveCheckpoint(): Promise<void> {
    const { control, keys, stream, dispatcher, counters } = this.options;
    if (!dispatcher.isActive) return;
    // Redis's clock is the one that the next agent shares with this one.
    const moment = {
      streamId: this.lastId!,
      nowMs: steadyNowMs(),
      shiftMs: -stream.clock.offsetMs,
    };
    const parts = await checkpointText(dispatcher.view, moment, this.spareBuffers);
    try {
      await setInChunks(
        control,
        keys.checkpoint,
        parts.flatMap((part) => part.chunks()),
      );
      this.spareBuffers.length = 0;
      for (const part of parts) part.recycle(Infinity);
    } catch (error) {
      counters.dropped.add('unsaved-checkpoint', messageOf(error));
    }
  }
}

/**
 * Drops the calls and containers. A controller that is still running sends a snapshot of its calls
 * when it connects.
 */
function learnedPartOf(checkpoint: Checkpoint): Checkpoint {
  const invokers = checkpoint.invokers.map((invoker) => ({ ...invoker, idleContainers: [] }));
  return { ...checkpoint, positions: [], lists: [], calls: [], invokers };
}
