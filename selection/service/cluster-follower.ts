import { pause, pollUntil } from '../../adapters/process/pause';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { steadyNowMs } from '../../adapters/redis/clock';
import { STREAM_START_ID } from '../../adapters/redis/event-stream';
import { unlessWrongType, type Redis } from '../../adapters/redis/redis';
import { SteadyStream } from '../../adapters/redis/steady-stream';
import type { Action } from '../../core/protocol/controller-messages';
import { streamEventSchema, TIMER, TIMER_INTERVAL_MS } from '../../core/protocol/events';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { checkpointSchema, restoreCheckpoint, type Checkpoint } from '../../core/view/checkpoint';
import { ClusterView } from '../../core/view/cluster-view';
import { Reads } from '../../core/view/reads';
import { messageOf } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import type { VariantLoad } from '../core/candidate';
import { ClusterLoad } from '../core/cluster-load';
import type { Variant } from '../core/variant';

const RETRY_DELAY_MS = 200;
/** Events are read in batches, so that Redis is not woken a second time for each. */
const BATCH_MS = 20;
/** As often as the agent saves its checkpoint. */
const REPAIR_INTERVAL_MS = 10_000;
/** After this long without a selection it stops reading the stream, to spare Redis the load. */
const IDLE_MS = 15 * 60_000;
const WAKE_TIMEOUT_MS = 1000;
const UNKNOWN_LOAD: VariantLoad = { callsInFlight: 0, warmSlots: undefined, queueMs: 0 };

/** A view of the cluster from the event stream. It writes nothing, and holds no lease. */
export class ClusterFollower {
  isFollowing = false;
  private readonly load = new ClusterLoad();
  private readonly stream: SteadyStream;
  private view = this.emptyView();
  private lastId: string | undefined = undefined;
  private isLoadStale = true;
  private timerAtMs = 0;
  private repairedAtMs = 0;
  private neededAtMs = -Infinity;
  private waking: Promise<unknown> | undefined;

  constructor(
    /** A connection that nothing else uses, because reads of the stream block it. */
    private readonly redis: Redis,
    private readonly keys: RedisKeys,
    private readonly fallbacks: ReasonCounts,
    private readonly onPlaced: (action: Action) => void,
  ) {
    this.stream = new SteadyStream(redis, keys.eventStream);
  }

  /**
   * Call this before each selection. After an idle period, it waits briefly for the view to catch
   * up.
   */
  async wake(): Promise<void> {
    if (this.isIdle()) {
      this.waking = pollUntil(() => this.isFollowing, Boolean, WAKE_TIMEOUT_MS);
    }
    this.neededAtMs = performance.now();
    await this.waking;
  }

  loads(): (variant: Variant) => VariantLoad {
    if (!this.isFollowing) {
      this.fallbacks.add('selected-without-load');
      return () => UNKNOWN_LOAD;
    }
    if (this.isLoadStale) this.load.refresh(this.view, steadyNowMs());
    this.isLoadStale = false;
    return (variant) => this.load.of(variant);
  }

  noteAnswered(namespace: string, callId: string): void {
    this.load.noteAnswered(namespace, callId);
    this.isLoadStale = true;
  }

  async run(signal: AbortSignal): Promise<void> {
    do {
      try {
        if (this.isIdle()) this.lastId = undefined;
        else if (this.redis.status === 'ready') await this.follow(signal);
      } catch (error) {
        if (!signal.aborted) this.fallbacks.add('stream-read-failed', messageOf(error));
      }
      this.isFollowing = false;
    } while (await pause(RETRY_DELAY_MS, signal));
  }

  private isIdle(): boolean {
    return performance.now() - this.neededAtMs > IDLE_MS;
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const { stream } = this;
    await stream.clock.synchronise();
    if (this.lastId === undefined) this.startFrom(await this.readCheckpoint());
    this.lastId = await stream.resumeAfter(this.lastId!);
    while (!signal.aborted && !this.isIdle()) {
      const wait = this.isFollowing;
      const { entries, isLast } = await stream.read(this.lastId, { wait });
      if (entries.length === 0) this.lastId = await stream.resumeAfter(this.lastId);
      for (const { id, text, atMs } of entries) {
        this.lastId = id;
        const event = parseJson(streamEventSchema, text);
        if (event) this.view.apply(event, atMs);
        else this.fallbacks.add('bad-event');
      }
      this.passTime(entries.at(-1)?.atMs ?? steadyNowMs());
      this.isLoadStale = true;
      if (!isLast) continue;
      this.isFollowing = true;
      await this.repairGaps();
      if (entries.length > 0) await pause(BATCH_MS, signal);
    }
  }

  private passTime(nowMs: number): void {
    if (nowMs - this.timerAtMs < TIMER_INTERVAL_MS) return;
    this.timerAtMs = nowMs;
    this.view.apply(TIMER, nowMs);
  }

  /**
   * Only the agent may ask a controller for a snapshot. So if this reader has missed events that
   * the agent got, it starts again from the agent's checkpoint.
   */
  private async repairGaps(): Promise<void> {
    if (performance.now() - this.repairedAtMs < REPAIR_INTERVAL_MS) return;
    this.repairedAtMs = performance.now();
    const broken = this.view.positions.all().filter(({ intact }) => !intact);
    if (broken.length === 0) return;
    const checkpoint = await this.readCheckpoint();
    const canRepair = checkpoint?.positions.some(
      ({ controller, intact }) => intact && broken.some((own) => own.controller === controller),
    );
    if (!canRepair) return;
    this.fallbacks.add('missed-events');
    this.startFrom(checkpoint);
  }

  private async readCheckpoint(): Promise<Checkpoint | undefined> {
    const text = await unlessWrongType(this.redis.get(this.keys.checkpoint), null);
    return parseJson(checkpointSchema, text ?? '');
  }

  private startFrom(checkpoint: Checkpoint | undefined): void {
    this.isFollowing = false;
    this.view = this.emptyView();
    this.timerAtMs = 0;
    this.stream.rewind();
    if (checkpoint) restoreCheckpoint(this.view, this.stream.toSteadyClock(checkpoint));
    this.lastId = checkpoint?.streamId ?? STREAM_START_ID;
  }

  private emptyView(): ClusterView {
    const view = new ClusterView({ reads: Reads.Slots, lacksTimings: true });
    view.addObserver({
      onPlaced: (call) => {
        if (this.isFollowing && !this.load.isAnswered(call)) this.onPlaced(call.action);
      },
    });
    return view;
  }
}
