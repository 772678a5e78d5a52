import { sharesContainers, type Container } from '../../../core/openwhisk/container-pool';
import { stemCellFor, victimsByTerms } from '../../../core/openwhisk/keep-terms';
import {
  isStemCell,
  type Loss,
  type PoolChange,
  type PoolCommand,
  type PoolReport,
  type Preparation,
} from '../../../core/protocol/containers';
import type { Action } from '../../../core/protocol/controller-messages';
import { fitToHardware } from '../../cluster/hardware';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedInvoker } from '../../cluster/simulated-invoker';
import { meanCreateMs } from '../../cluster/stem-cells';
import type { SimulatedCall } from '../../traffic/simulated-call';
import { ReactivePool } from './reactive-pool';

const EXPIRY_CHECK_INTERVAL_MS = 1000;

/** What ties a pool to the keeper. */
export interface KeeperLink {
  /** Whether the keeper's stem cells take the place of the scenario's. */
  readonly makesStemCells: boolean;
  report(report: PoolReport): void;
  /** A start-up like that of the action's real calls. Undefined if it has had none. */
  startUpOf(action: Action): SimulatedCall | undefined;
}

/**
 * The pool of an invoker that follows a keeper. It reports each container that comes or goes, evicts by
 * the keeper's terms, and checks each command against what it really holds.
 */
export class KeptPool extends ReactivePool {
  private readonly byId = new Map<number, Container>();
  /** The containers that are being prepared, each with the call that has claimed it, if one has. */
  private readonly unready = new Map<Container, SimulatedCall | undefined>();
  private readonly unused = new Set<Container>();
  private lastId = 0;
  private reportedMb = 0;

  constructor(
    invoker: SimulatedInvoker,
    cluster: SimulatedCluster,
    onCallEnded: () => void,
    private readonly link: KeeperLink,
  ) {
    super(invoker, cluster, onCallEnded, link.makesStemCells ? [] : undefined);
    invoker.queue.every(EXPIRY_CHECK_INTERVAL_MS, EXPIRY_CHECK_INTERVAL_MS, () => {
      this.expire();
      this.reportSize();
    });
    this.list();
  }

  /** `hasQueue` says that calls wait in the run buffer, and then nothing is prepared. */
  obey(command: PoolCommand, hasQueue: boolean): void {
    if (!this.invoker.isRunning) return;
    if (command.type === 'prepare') return hasQueue ? undefined : this.prepare(command);
    const container = this.byId.get(command.container);
    if (!container) return;
    if (command.type === 'keep') container.terms = command.terms;
    else if (container.activeCalls > 0) return;
    else if (command.type === 'release') this.invoker.removeContainer(container, 'expired');
    else this.resume(container);
  }

  /** For an invoker that comes up. */
  list(): void {
    const containers = this.invoker.pool.containers.map((container) => {
      return { container: this.idOf(container), action: container.action };
    });
    this.report({ is: 'listed', containers });
  }

  onGone(container: Container, loss: Loss): void {
    if (this.unused.delete(container)) this.cluster.meter.count('unusedPreparations');
    this.unready.delete(container);
    if (container.id === undefined || !this.byId.delete(container.id)) return;
    if (this.invoker.isRunning) this.report({ is: 'gone', container: container.id, loss });
  }

  protected override reuse(action: Action, nowMs: number): Container | undefined {
    const container = this.invoker.pool.latestFor(action);
    if (container) this.unused.delete(container);
    return container && this.invoker.pool.use(container, nowMs);
  }

  protected override tryColdStart(call: SimulatedCall, nowMs: number): boolean {
    const { pool } = this.invoker;
    const { action } = call;
    if (this.claim(call)) return true;
    const stemCell = stemCellFor(pool, action);
    if (stemCell) {
      pool.remove(stemCell);
      this.startInStemCell(call, nowMs);
      return true;
    }
    // Where the terms cannot make room, OpenWhisk's own rule has the last word.
    if (!this.stemCells.has(action)) this.evict(victimsByTerms(pool, action.memoryMb, nowMs));
    const hasStarted = super.tryColdStart(call, nowMs);
    this.reportSize();
    return hasStarted;
  }

  protected override beginColdStart(call: SimulatedCall, container: Container): void {
    super.beginColdStart(call, container);
    const { callId, action } = call;
    this.report({ is: 'started', container: this.idOf(container), action, callId });
  }

  /** The call waits for a container that is being prepared. It still counts as a cold start. */
  private claim(call: SimulatedCall): boolean {
    for (const [container, claimant] of this.unready) {
      if (claimant || !sharesContainers(container.action, call.action)) continue;
      this.unready.set(container, call);
      this.unused.delete(container);
      Object.assign(container, { activeCalls: 1, lastUsedMs: this.invoker.queue.nowMs });
      this.beginColdStart(call, container);
      return true;
    }
    return false;
  }

  private prepare({ action, terms, displacesAbove, copies }: Preparation): void {
    const { invoker, cluster } = this;
    const { pool, queue } = invoker;
    const alike = pool.containers.filter((other) => sharesContainers(other.action, action));
    const victims = victimsByTerms(pool, action.memoryMb, queue.nowMs, displacesAbove);
    const startUp = isStemCell(action) ? undefined : this.link.startUpOf(action);
    if (alike.length >= copies || !victims || !(startUp ?? isStemCell(action))) return;
    this.evict(victims);
    const container = pool.addBusy(action, queue.nowMs);
    Object.assign(container, { activeCalls: action.maxConcurrent, terms });
    this.unready.set(container, undefined);
    this.report({ is: 'preparing', container: this.idOf(container), action, terms });
    if (!startUp) {
      const cell = { createMs: meanCreateMs(cluster.functions, action.memoryMb), causedDelayMs: 0 };
      return invoker.createContainer(cell, action.memoryMb, () => this.onPrepared(container, 0));
    }
    if (cluster.meter.count('preparations')) this.unused.add(container);
    fitToHardware(startUp, invoker.hardware);
    invoker.createContainer(startUp, action.memoryMb, () =>
      invoker.initialise(startUp, (initMs) => this.onPrepared(container, initMs)),
    );
  }

  private onPrepared(container: Container, initMs: number): void {
    const { nowMs } = this.invoker.queue;
    const claimant = this.unready.get(container);
    this.unready.delete(container);
    if (claimant) {
      return this.onReady(claimant, container, Math.min(initMs, nowMs - container.lastUsedMs));
    }
    Object.assign(container, { activeCalls: 0, idleSinceMs: nowMs });
    this.report({ is: 'ready', container: container.id! });
    this.onCallEnded();
  }

  /** A running container only has its pause put off. */
  private resume(container: Container): void {
    const { queue } = this.invoker;
    const restartGrace = (): void => {
      if (container.activeCalls === 0) container.idleSinceMs = queue.nowMs;
    };
    if (queue.nowMs - container.idleSinceMs < this.cluster.platform.pauseGraceMs) restartGrace();
    else this.invoker.resumeContainer(restartGrace);
  }

  /** A container without terms has OpenWhisk's own lifetime. */
  private expire(): void {
    const { pool, queue } = this.invoker;
    const { pauseGraceMs, idleTimeoutMs } = this.cluster.platform;
    const isDue = ({ terms, lastUsedMs, idleSinceMs }: Container): boolean =>
      terms
        ? queue.nowMs - lastUsedMs + terms.shiftMs >= terms.lifetimeMs
        : queue.nowMs - idleSinceMs >= pauseGraceMs + idleTimeoutMs;
    this.invoker.removeFromDocker(pool.removeIdle(isDue, 'expired').length);
  }

  private evict(victims: readonly Container[] = []): void {
    for (const victim of victims) this.invoker.removeContainer(victim, 'evicted');
  }

  private idOf(container: Container): number {
    this.byId.set((container.id ??= ++this.lastId), container);
    return container.id;
  }

  /** The scenario's stem cells come and go, and take their memory from the pool. */
  private reportSize(): void {
    const { pool, isRunning } = this.invoker;
    if (isRunning && pool.capacityMb !== this.reportedMb) this.report({ is: 'resized' });
  }

  private report(change: PoolChange): void {
    const { id, pool } = this.invoker;
    this.link.report({ type: 'pool', invoker: id, poolMb: pool.capacityMb, change });
    this.reportedMb = pool.capacityMb;
  }
}
