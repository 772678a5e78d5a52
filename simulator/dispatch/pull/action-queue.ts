import type { FpcSettings } from '../../../core/openwhisk/fpc-settings';
import type { Action } from '../../../core/protocol/controller-messages';
import { removeFrom } from '../../../lib/arrays';
import { Fifo } from '../../../lib/fifo';
import { mean } from '../../../lib/statistics';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedCall } from '../../traffic/simulated-call';
import type { ContainerManager } from './container-manager';
import type { PullingContainer } from './pulling-container';
import type { AskingQueue } from './pulling-pool';
import { containersToAdd } from './scaling';

/** OpenWhisk's `duration-buffer-size`. */
const DURATIONS_KEPT = 10;
/** `max-retention-ms`, `max-blackbox-retention-ms` and `drop-interval`. */
const RETENTION_MS = 60_000;
const BLACKBOX_RETENTION_MS = 300_000;
const DROP_INTERVAL_MS = 10_000;
/** `max-retention-size`, and the share of it in `throttling-fraction`. */
const THROTTLE_AT_CALLS = 10_000;
const UNTHROTTLE_AT_CALLS = 9000;

interface QueuedCall {
  readonly call: SimulatedCall;
  readonly queuedMs: number;
}

/** FPC's `MemoryQueue`: the calls of one revision of an action, from one caller. */
export class ActionQueue implements AskingQueue {
  /** The action has been updated, so its containers go once they have emptied this queue. */
  isOutdated = false;
  creationSample!: AskingQueue['creationSample'];
  private readonly calls = new Fifo<QueuedCall>();
  private readonly active: PullingContainer[] = [];
  private startingContainers = 0;
  private durationsMs: number[] = [];
  /** It has no container and could not get one, so it asks for one at a time. */
  private isFlushing = false;
  private isThrottled = false;
  /** When it last had a call or a container. */
  private quietSinceMs = -Infinity;
  /** Its checks come at whole intervals from this time. */
  private wokeMs = 0;
  private nextDropMs = 0;
  private isCheckDue = false;

  constructor(
    readonly action: Action,
    private readonly cluster: SimulatedCluster,
    private readonly settings: FpcSettings,
    private readonly manager: ContainerManager,
  ) {}

  add(call: SimulatedCall): void {
    if (this.isThrottled) return this.cluster.fail(call, 'refused');
    const poller = this.firstPoller();
    if (poller) return poller.take(call);
    const { nowMs } = this.cluster.queue;
    const { spec, createMs, createDelayMs } = call;
    this.creationSample = { spec, createMs, createDelayMs };
    const isUnused = this.calls.size + this.active.length + this.startingContainers === 0;
    if (isUnused && nowMs - this.quietSinceMs >= this.settings.queueGraceMs) this.wake(nowMs);
    this.calls.push({ call, queuedMs: nowMs });
    this.isThrottled = this.calls.size >= THROTTLE_AT_CALLS;
    if (!this.isCheckDue) this.scheduleCheck(nowMs);
  }

  /** Gives the container the oldest calls, for as many slots as it has free. */
  serve(container: PullingContainer): void {
    while (container.hasFreeSlot && this.calls.size > 0) container.take(this.takeOldest());
    if (this.isOutdated && container.isIdle) container.destroy();
  }

  noteDuration(durationMs: number): void {
    if (this.durationsMs.push(durationMs) > DURATIONS_KEPT) this.durationsMs.shift();
  }

  join(container: PullingContainer): void {
    this.active.push(container);
    this.isFlushing = false;
    this.serve(container);
  }

  leave(container: PullingContainer): void {
    removeFrom(this.active, container);
    this.quietSinceMs = this.cluster.queue.nowMs;
  }

  onCreationEnded(hasSucceeded: boolean): void {
    this.startingContainers--;
    this.isFlushing = !hasSucceeded && this.active.length === 0;
    this.quietSinceMs = this.cluster.queue.nowMs;
  }

  outdate(): void {
    this.isOutdated = true;
    for (const container of this.active.filter(({ isIdle }) => isIdle)) container.destroy();
    this.manager.removePaused(this.action);
  }

  /** An unused queue stops its checks after one grace, and after another it is removed. */
  private wake(nowMs: number): void {
    if (nowMs - this.quietSinceMs >= 2 * this.settings.queueGraceMs) this.durationsMs = [];
    this.wokeMs = nowMs;
    this.isFlushing = false;
  }

  /** Initialised containers come first and then the greatest id, so calls gather on a few. */
  private firstPoller(): PullingContainer | undefined {
    let first: PullingContainer | undefined;
    for (const container of this.active) {
      if (container.hasFreeSlot && (!first || container.rank > first.rank)) first = container;
    }
    return first;
  }

  private takeOldest(): SimulatedCall {
    const { call } = this.calls.shift()!;
    if (this.calls.size <= UNTHROTTLE_AT_CALLS) this.isThrottled = false;
    return call;
  }

  /** A check of an empty queue would change nothing, so those are left out. */
  private scheduleCheck(nowMs: number): void {
    this.isCheckDue = true;
    this.nextDropMs = this.firstTurnFrom(nowMs, DROP_INTERVAL_MS);
    this.cluster.queue.at(this.firstTurnFrom(nowMs, this.settings.checkIntervalMs), this.check);
  }

  private firstTurnFrom(nowMs: number, intervalMs: number): number {
    return Math.max(
      nowMs,
      this.wokeMs + Math.ceil((nowMs - this.wokeMs) / intervalMs) * intervalMs,
    );
  }

  private readonly check = (): void => {
    const { queue } = this.cluster;
    if (queue.nowMs >= this.nextDropMs) this.dropOldCalls(queue.nowMs);
    this.isCheckDue = this.calls.size > 0;
    if (!this.isCheckDue) return;
    queue.after(this.settings.checkIntervalMs, this.check);
    const wanted = this.containersWanted(queue.nowMs);
    this.startingContainers += wanted;
    if (wanted > 0) this.manager.create(this, wanted);
  };

  private containersWanted(nowMs: number): number {
    const { startingContainers, durationsMs, calls } = this;
    const { staleThresholdMs } = this.settings;
    const activeContainers = this.active.length;
    if (this.isThrottled) return 0;
    if (this.isFlushing) return activeContainers + startingContainers === 0 ? 1 : 0;
    let staleCalls = calls.size;
    while (staleCalls > 0 && nowMs - calls.at(staleCalls - 1)!.queuedMs < staleThresholdMs)
      staleCalls--;
    const snapshot = {
      queuedCalls: calls.size,
      staleCalls,
      activeContainers,
      startingContainers,
      durationMs: durationsMs.length > 0 ? mean(durationsMs) : undefined,
      concurrency: this.action.maxConcurrent,
      staleThresholdMs,
    };
    return containersToAdd(snapshot, this.cluster.platform.fpc.release);
  }

  private dropOldCalls(nowMs: number): void {
    this.nextDropMs += DROP_INTERVAL_MS;
    const retentionMs = this.action.blackbox ? BLACKBOX_RETENTION_MS : RETENTION_MS;
    while (this.calls.size > 0 && nowMs - this.calls.at(0)!.queuedMs >= retentionMs) {
      this.cluster.fail(this.takeOldest(), 'dropped');
      this.quietSinceMs = nowMs;
    }
  }
}
