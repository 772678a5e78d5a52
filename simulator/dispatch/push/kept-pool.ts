import {
  countCopies,
  sharesContainers,
  type Container,
} from '../../../core/openwhisk/container-pool';
import { keptRunningAtMs, stemCellFor, victimsByTerms } from '../../../core/openwhisk/keep-terms';
import {
  isStemCell,
  stemCellOf,
  type KeeperLease,
  type PoolCommand,
  type Preparation,
} from '../../../core/protocol/containers';
import { PROTOCOL_VERSION, type Action } from '../../../core/protocol/controller-messages';
import {
  POOL_REPORT_INTERVAL_MS,
  type Loss,
  type PoolChange,
  type PoolReport,
} from '../../../core/protocol/pool-reports';
import { fitToHardware } from '../../cluster/hardware';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedInvoker } from '../../cluster/simulated-invoker';
import { meanCreateMs } from '../../cluster/stem-cells';
import type { SimulatedCall } from '../../traffic/simulated-call';
import { ReactivePool } from './reactive-pool';

const TICK_MS = 1000;

/** What ties a pool to the keeper. */
export interface KeeperLink {
  readonly keeper: KeeperLease;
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
  private epoch = 0;
  private lastId = 0;
  private last = { seq: 0, poolMb: 0, atMs: 0 };

  constructor(
    invoker: SimulatedInvoker,
    cluster: SimulatedCluster,
    onCallEnded: () => void,
    private readonly link: KeeperLink,
  ) {
    super(invoker, cluster, onCallEnded, link.keeper.makesStemCells ? [] : undefined);
    invoker.queue.every(TICK_MS, TICK_MS, () => {
      this.expire();
      this.keepRunning();
      this.reportSize();
    });
    this.start();
  }

  /** `hasQueue` says that calls wait in the run buffer, and then nothing is prepared. */
  obey(command: PoolCommand, hasQueue: boolean): void {
    if (!this.invoker.isRunning) return;
    if (command.type === 'list') return this.list();
    if (command.type === 'prepare') return hasQueue ? undefined : this.prepare(command);
    const container = this.byId.get(command.container);
    if (!container) return;
    if (command.type === 'keep') container.terms = command.terms;
    else if (container.activeCalls === 0) this.invoker.removeContainer(container, 'expired');
  }

  /** An invoker starts with its manifest's stem cells, which a keeper that makes its own takes over. */
  start(): void {
    const { invoker, cluster } = this;
    const { pool, queue } = invoker;
    this.epoch++;
    const specs = this.link.keeper.makesStemCells ? cluster.platform.stemCells : [];
    for (const { count, memoryMb } of specs) {
      for (let cells = 0; cells < count && pool.usedMb + memoryMb <= pool.capacityMb; cells++) {
        pool.addIdle(stemCellOf({ memoryMb }), queue.nowMs);
        cluster.meter.count('containerStarts');
      }
    }
    this.list();
  }

  list(): void {
    const { pool, queue } = this.invoker;
    const containers = pool.containers.map((container) => ({
      container: this.idOf(container),
      action: container.action,
      sinceUseMs: queue.nowMs - container.lastUsedMs,
      idleMs: queue.nowMs - container.idleSinceMs,
      isReady: !this.unready.has(container) || this.unready.get(container) !== undefined,
    }));
    this.report({ is: 'listed', containers, keeper: this.link.keeper.name });
  }

  onGone(container: Container, loss: Loss): void {
    if (this.unused.delete(container)) this.cluster.meter.count('unusedPreparations');
    this.unready.delete(container);
    if (container.id === undefined || !this.byId.delete(container.id)) return;
    if (this.invoker.isRunning) this.report({ is: 'gone', container: container.id, loss });
  }

  protected override reuse(action: Action, nowMs: number): Container | undefined {
    const { pool } = this.invoker;
    const latest = pool.latestFor(action);
    // A call joins a container that is starting only if no other has a slot.
    const container = latest && this.isStarting(latest) ? pool.nextFor(action) : latest;
    if (container) this.unused.delete(container);
    return container && pool.use(container, nowMs);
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

  private prepare(preparation: Preparation): void {
    const { action, reason, terms, displacesAbove, takesStemCell, copies } = preparation;
    const { invoker, cluster } = this;
    const { pool, queue } = invoker;
    if (countCopies(pool.containers, action) >= copies) return;
    const stemCell = takesStemCell ? stemCellFor(pool, action) : undefined;
    const hasManifestCell = takesStemCell && this.stemCells.has(action);
    const victims =
      stemCell || hasManifestCell
        ? []
        : victimsByTerms(pool, action.memoryMb, queue.nowMs, displacesAbove);
    const startUp = isStemCell(action) ? undefined : this.link.startUpOf(action);
    if (!victims || !(startUp ?? isStemCell(action))) return;
    if (stemCell) pool.remove(stemCell);
    if (hasManifestCell) this.stemCells.take(action);
    this.evict(victims);
    const container = pool.addBusy(action, queue.nowMs);
    if (hasManifestCell) this.stemCells.replace(action);
    Object.assign(container, { activeCalls: action.maxConcurrent, terms });
    this.unready.set(container, undefined);
    this.report({ is: 'preparing', container: this.idOf(container), action, reason });
    if (!startUp) {
      const cell = { createMs: meanCreateMs(cluster.functions, action.memoryMb), causedDelayMs: 0 };
      return invoker.createContainer(cell, action.memoryMb, () => this.onPrepared(container, 0));
    }
    if (cluster.meter.count('preparations')) this.unused.add(container);
    fitToHardware(startUp, invoker.hardware);
    const initialise = (): void =>
      invoker.initialise(startUp, (initMs) => this.onPrepared(container, initMs));
    if (stemCell || hasManifestCell) initialise();
    else invoker.createContainer(startUp, action.memoryMb, initialise);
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
  private keepRunning(): void {
    const { pool, queue } = this.invoker;
    for (const container of pool.containers) {
      if (container.activeCalls > 0 || keptRunningAtMs(container, queue.nowMs) < queue.nowMs)
        continue;
      const restartGrace = (): void => {
        if (container.activeCalls === 0) container.idleSinceMs = queue.nowMs;
      };
      if (queue.nowMs - container.idleSinceMs < this.cluster.platform.pauseGraceMs) restartGrace();
      else this.invoker.resumeContainer(restartGrace);
    }
  }

  /** A container without terms has OpenWhisk's own lifetime, which for a stem cell has no end. */
  private expire(): void {
    const { pool, queue } = this.invoker;
    const { pauseGraceMs, idleTimeoutMs } = this.cluster.platform;
    const isDue = ({ action, terms, lastUsedMs, idleSinceMs }: Container): boolean =>
      terms
        ? queue.nowMs - lastUsedMs + terms.shiftMs >= terms.lifetimeMs
        : queue.nowMs - idleSinceMs >= pauseGraceMs + idleTimeoutMs && !isStemCell(action);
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
    const { pool, queue, isRunning } = this.invoker;
    const isDue = queue.nowMs - this.last.atMs >= POOL_REPORT_INTERVAL_MS;
    if (isRunning && (isDue || pool.capacityMb !== this.last.poolMb)) this.report({ is: 'alive' });
  }

  private report(change: PoolChange): void {
    const { id: invoker, pool, queue } = this.invoker;
    const [seq, poolMb] = [this.last.seq + 1, pool.capacityMb];
    this.link.report({
      v: PROTOCOL_VERSION,
      type: 'pool',
      invoker,
      epoch: this.epoch,
      seq,
      poolMb,
      change,
    });
    this.last = { seq, poolMb, atMs: queue.nowMs };
  }
}
