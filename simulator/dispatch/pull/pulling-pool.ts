import { sharesContainers, type Container } from '../../../core/openwhisk/container-pool';
import type { Action } from '../../../core/protocol/controller-messages';
import type { Random } from '../../../lib/random';
import { sum } from '../../../lib/statistics';
import type { Platform } from '../../../workloads/scenario';
import { startRatioOn } from '../../cluster/hardware';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { InvokerListener, SimulatedInvoker } from '../../cluster/simulated-invoker';
import { StemCells } from '../../cluster/stem-cells';
import type { SimulatedCall } from '../../traffic/simulated-call';
import { PullingContainer, type ContainerHome, type PolledQueue } from './pulling-container';

/** A queue that asks for containers. */
export interface AskingQueue extends PolledQueue {
  readonly action: Action;
  /** A container is created in the time that the newest call has drawn for one. */
  readonly creationSample: Pick<SimulatedCall, 'spec' | 'createMs' | 'createDelayMs'>;
  onCreationEnded(hasSucceeded: boolean): void;
}

/**
 * FPC's `FunctionPullingContainerPool`: how an invoker creates, resumes and evicts containers on
 * request. In the invoker's own pool, a container counts as having one call until it is paused.
 */
export class PullingPool implements InvokerListener, ContainerHome {
  readonly platform: Platform;
  /** What the scheduler last heard of its memory. Paused containers count as free. */
  publishedFreeMb: number;
  /** They lie outside the invoker's `user-memory`, and their number is fixed. */
  private readonly stemCells: StemCells;
  private readonly polling = new Set<PullingContainer>();
  /** The requests that have reached its topic while it was not running. */
  private readonly unread: (() => void)[] = [];
  /** Of the containers that are starting, running or polling. */
  private activeMb = 0;

  constructor(
    readonly invoker: SimulatedInvoker,
    private readonly cluster: SimulatedCluster,
    readonly pauseGraceMs: number,
    private readonly random: Random,
  ) {
    this.platform = cluster.platform;
    this.publishedFreeMb = invoker.hardware.memoryMb;
    const fixed = cluster.platform.stemCells.map(({ memoryMb, count }) => ({ memoryMb, count }));
    this.stemCells = new StemCells(invoker, fixed, cluster.functions);
    invoker.listener = this;
  }

  publish(): void {
    if (!this.invoker.isRunning) return;
    this.publishedFreeMb = this.invoker.hardware.memoryMb - this.activeMb;
  }

  /** A killed invoker reads its requests only once it is back. */
  receive(request: () => void): void {
    if (this.invoker.isRunning) request();
    else this.unread.push(request);
  }

  /** Returns false if it has no room. Otherwise `onActive` is called as the container first polls. */
  tryCreate(queue: AskingQueue, onActive: () => void): boolean {
    const { invoker, stemCells } = this;
    const { action } = queue;
    invoker.removeExpiredContainers();
    const paused = this.pausedContainers();
    const own = paused.find((container) => sharesContainers(container.action, action));
    if (own) {
      own.activeCalls = 1;
      invoker.resumeContainer(this.activation(own, queue, false, onActive));
      return true;
    }
    if (!this.makeRoom(action.memoryMb, paused)) return false;
    const container = invoker.pool.addBusy(action, invoker.queue.nowMs);
    const activate = this.activation(container, queue, true, onActive);
    const connect = (): void => invoker.after(this.platform.fpc.connectMs, activate);
    if (stemCells.take(action)) {
      stemCells.replace(action);
      connect();
      return true;
    }
    const { spec, createMs, createDelayMs } = queue.creationSample;
    const ownMs = createMs * startRatioOn(invoker.hardware, spec);
    invoker.createContainer(
      { createMs: ownMs, createDelayMs, causedDelayMs: 0 },
      action.memoryMb,
      connect,
    );
    return true;
  }

  pause(pulling: PullingContainer): void {
    this.deactivate(pulling);
    this.invoker.pool.release(pulling.container, this.invoker.queue.nowMs);
  }

  destroy(pulling: PullingContainer): void {
    this.deactivate(pulling);
    this.invoker.removeContainer(pulling.container);
  }

  /** FPC does not wait for a removal before it uses the room. */
  onRemoved(): void {}

  onDown(): void {
    for (const pulling of this.polling) pulling.retire();
  }

  onKilled(): void {
    for (const pulling of this.polling) pulling.leave();
    this.polling.clear();
    this.activeMb = 0;
    this.stemCells.clear();
  }

  onRestarted(): void {
    this.stemCells.restock();
    this.publish();
    for (const request of this.unread.splice(0)) request();
  }

  /** Counts the container as active, and returns the step with which it begins to poll. */
  private activation(
    container: Container,
    queue: AskingQueue,
    isNew: boolean,
    onActive: () => void,
  ): () => void {
    this.activeMb += container.action.memoryMb;
    const coldCause = isNew ? this.cluster.census.causeOf(container) : undefined;
    const pulling = new PullingContainer(container, this, queue, this.random.uniform(), coldCause);
    return () => {
      this.polling.add(pulling);
      pulling.beginPolling();
      onActive();
      if (this.invoker.status === 'down') pulling.retire();
    };
  }

  private deactivate(pulling: PullingContainer): void {
    this.polling.delete(pulling);
    this.activeMb -= pulling.container.action.memoryMb;
  }

  private pausedContainers(): Container[] {
    return this.invoker.pool.containers.filter(({ activeCalls }) => activeCalls === 0);
  }

  /** Evicts paused containers, the least recently used first, for the shortfall alone. */
  private makeRoom(memoryMb: number, paused: Container[]): boolean {
    const { pool } = this.invoker;
    const shortMb = (): number => pool.usedMb + memoryMb - pool.capacityMb;
    if (shortMb() <= 0) return true;
    if (shortMb() > sum(paused.map(({ action }) => action.memoryMb))) return false;
    paused.sort((a, b) => b.lastUsedMs - a.lastUsedMs);
    while (shortMb() > 0) this.invoker.removeContainer(paused.pop()!, 'evicted');
    return true;
  }
}
