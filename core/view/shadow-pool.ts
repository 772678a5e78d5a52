import {
  ContainerPool,
  DEFAULT_IDLE_LIFETIME_MS,
  HEALTH_TEST_ACTION,
  MIN_ACTION_MEMORY_MB,
  sharesContainers,
  type Container,
  type PoolListener,
} from '../openwhisk/container-pool';
import { isStemCell } from '../protocol/containers';
import type { Action } from '../protocol/controller-messages';
import { FIRST_FATAL_STATUS, type TimingRecord } from '../protocol/timing-record';
import { DepartedContainers, type Departure, type GuessBasis } from './departed-containers';
import type { IdleLifetime } from './idle-lifetime';
import type { TrackedCall } from './tracked-call';
import type { ViewedPool } from './viewed-pool';

/** Stem cells are taken to hold no more of an invoker's memory than this share, or this much. */
const MAX_STEM_CELLS = { share: 0.5, memoryMb: 4096 };
/** The most by which one wrong guess may show the stem cells' estimate to be off. */
const NEARLY_FULL_MB = 512;
/** An ack can overtake its container's return to the pool, and a call can overtake an ack. */
const RACE_MS = 100;

/**
 * What one invoker's pool is taken to hold. It runs OpenWhisk's rules on the controller's events,
 * and each timing record then tests the guess that was made for its call. A wrong guess is traced
 * to its cause, which is a restart, the idle timeout or the memory of stem cells, and mends that.
 */
export class ShadowPool implements ViewedPool {
  /** The invoker's whole `user-memory`. */
  memoryMb = 0;
  /** The part of it that is not to be had for the containers that we know of. */
  stemCellMb = 0;
  private readonly pool: ContainerPool;
  private readonly departed = new DepartedContainers();
  private createdAtMs = -Infinity;
  /** Until then we missed events, or the invoker was silent, so it may have restarted. */
  private unwatchedUntilMs = -Infinity;
  private mayHaveRestarted = false;
  /** The containers that were busy when it fell silent. Each is back once its call completes. */
  private readonly setAside = new WeakSet<Container>();

  constructor(
    readonly lifetime: IdleLifetime,
    onChange: PoolListener,
  ) {
    this.pool = new ContainerPool(0, DEFAULT_IDLE_LIFETIME_MS, onChange);
  }

  get containers(): readonly Container[] {
    return this.pool.containers;
  }

  warmSlots(action: Action): number {
    return this.pool.warmSlots(action);
  }

  nextFor(action: Action): Container | undefined {
    return this.pool.nextFor(action);
  }

  victimsFor(action: Action): readonly Container[] {
    return this.pool.victimsFor(action);
  }

  /**
   * Whether only the idle timeout or a silence, which are both guesses, speak against a container.
   */
  mayStillHave(action: Action): boolean {
    const departure = this.departed.latestOf(action)?.departure;
    return departure !== undefined && departure !== 'evicted' && this.lifetime.reusesContainers;
  }

  resize(memoryMb: number, stemCellMb = this.stemCellMb): void {
    this.memoryMb = memoryMb;
    this.stemCellMb = Math.max(0, Math.min(stemCellMb, this.maxStemCellMb));
    this.pool.capacityMb = memoryMb - this.stemCellMb;
  }

  start(call: TrackedCall, nowMs: number): boolean {
    const basis = this.basisFor(call.action);
    // Stem cells are never evicted. If an action fits only without them, their estimate is too
    // high.
    if (call.action.memoryMb > this.pool.capacityMb) {
      this.resize(this.memoryMb, this.memoryMb - call.action.memoryMb);
    }
    const acquisition = this.pool.acquire(call.action, nowMs);
    if (!acquisition) return false;
    call.container = acquisition.container;
    call.guessedCold = acquisition.cold;
    call.basis = basis;
    call.victims = acquisition.victims;
    if (acquisition.cold) this.createdAtMs = nowMs;
    for (const victim of acquisition.victims) this.departed.add(victim, 'evicted', this.memoryMb);
    return true;
  }

  seat(call: TrackedCall): void {
    call.container = this.pool.addBusy(call.action, call.startedAtMs);
  }

  release(call: TrackedCall, nowMs: number, isKept: boolean): void {
    const container = call.container!;
    this.pool.release(container, nowMs);
    if (!isKept) this.discard(container);
    else if (this.setAside.delete(container)) this.pool.add(container);
  }

  /** Mends the pool with what the invoker says of a completed call. */
  correct(call: TrackedCall, timing: TimingRecord): void {
    const { basis, container } = call;
    if (!container) return;
    if (timing.initMs > 0) this.onColdStart(call, basis);
    else {
      if (call.guessedCold && !basis) this.dropUncreatedContainer(call, timing);
      this.onWarmStart(call, basis);
    }
    if (timing.statusCode >= FIRST_FATAL_STATUS) this.discard(container);
  }

  /**
   * An ack is weaker evidence than a timing record, since a slow call looks like a cold one. So it is
   * used only to learn whether containers outlive OpenWhisk's default timeout.
   */
  correctByAck(call: TrackedCall, wasCold: boolean | undefined): void {
    const { basis, startedAtMs } = call;
    if (wasCold === undefined || !basis || basis.departure === 'evicted') return;
    if (startedAtMs - basis.idleSinceMs < DEFAULT_IDLE_LIFETIME_MS) return;
    call.wasColdByAck = wasCold;
    if (wasCold) this.onColdStart(call, basis);
    else this.onWarmStart(call, basis);
  }

  passTime(nowMs: number): void {
    this.pool.idleLifetimeMs = this.lifetime.ms;
    for (const container of this.pool.removeExpired(nowMs)) {
      this.departed.add(container, 'expired', this.memoryMb);
    }
  }

  /** Most often an invoker falls silent because it has stopped, which deletes its containers. */
  fallSilent(nowMs: number): void {
    this.loseSight(nowMs);
    this.depart('unseen', () => true);
    for (const container of [...this.pool.containers]) {
      this.pool.remove(container);
      this.setAside.add(container);
    }
  }

  forgetContainers(): void {
    for (const container of [...this.pool.containers]) this.pool.remove(container);
  }

  /** What happened until now is not fully known, so nothing is learned from a container of then. */
  loseSight(nowMs: number): void {
    this.unwatchedUntilMs = nowMs;
    this.mayHaveRestarted = true;
  }

  passHealthTest(nowMs: number): void {
    if (this.pool.containers.length > 0) return;
    this.departed.take(({ container }) => container.action === HEALTH_TEST_ACTION);
    this.pool.addIdle(HEALTH_TEST_ACTION, nowMs);
  }

  restoreIdle(containers: readonly Omit<Container, 'activeCalls'>[]): void {
    this.pool.removeIdle(() => true);
    for (const { action, lastUsedMs, idleSinceMs } of containers) {
      if (!isStemCell(action)) this.pool.addIdle(action, lastUsedMs, idleSinceMs);
    }
  }

  /** Gives a restored call the warm container that it had. */
  expectWarmCall(action: Action, placedAtMs: number): void {
    if (this.pool.warmSlots(action) === 0) this.pool.addIdle(action, placedAtMs);
  }

  private get maxStemCellMb(): number {
    return Math.min(MAX_STEM_CELLS.share * this.memoryMb, MAX_STEM_CELLS.memoryMb);
  }

  /**
   * The action's last used container. OpenWhisk picks any of several, so while one is busy it is
   * not known how long the others have been idle, and the call shows nothing.
   */
  private basisFor(action: Action): GuessBasis | undefined {
    const kept = this.pool.lastUsedOf(action);
    if (kept && kept.activeCalls > 0) return undefined;
    const gone = kept ? undefined : this.departed.latestOf(action);
    const container = kept ?? gone?.container;
    if (!container) return undefined;
    const { lastUsedMs, idleSinceMs } = container;
    return { departure: gone?.departure, lastUsedMs, idleSinceMs, stemCellMb: this.stemCellMb };
  }

  private onColdStart(call: TrackedCall, basis: GuessBasis | undefined): void {
    const { action, startedAtMs, guessedCold } = call;
    // Any container of this action that was idle then would have been used.
    const wasPassedOver = (container: Container): boolean =>
      container.idleSinceMs <= startedAtMs && sharesContainers(container.action, action);
    if (!guessedCold) this.pool.removeIdle(wasPassedOver);
    if (!basis) return;
    const mayBeEvicted = basis.departure === 'evicted' || this.mayHaveBeenEvicted(call, basis);
    if (basis.departure) this.departed.take(({ container }) => wasPassedOver(container));

    const isUnwatched = basis.lastUsedMs <= this.unwatchedUntilMs;
    if (isUnwatched && this.mayHaveRestarted) {
      return this.depart('unseen', ({ idleSinceMs }) => idleSinceMs <= this.unwatchedUntilMs);
    }
    const idleMs = startedAtMs - basis.idleSinceMs;
    if (!isUnwatched && !mayBeEvicted) this.lifetime.noteExpiry(idleMs);
    if (guessedCold || idleMs < RACE_MS) return;
    // Both eviction and the timeout take the oldest first.
    this.depart(
      mayBeEvicted ? 'evicted' : 'expired',
      ({ lastUsedMs, idleSinceMs }) =>
        lastUsedMs <= basis.lastUsedMs && idleSinceMs <= basis.idleSinceMs,
    );
    if (mayBeEvicted && !isUnwatched) this.stepStemCells(basis, MIN_ACTION_MEMORY_MB);
    // The start that we did not foresee made room for itself, as any other does.
    this.createdAtMs = Math.max(this.createdAtMs, startedAtMs);
    this.evictExcess(startedAtMs);
  }

  private onWarmStart(call: TrackedCall, basis: GuessBasis | undefined): void {
    const { startedAtMs, guessedCold, victims } = call;
    // It had a container after all, so it evicted nothing.
    if (guessedCold) this.bringBack(this.departed.take((e) => victims.includes(e.container)));
    if (!basis) return;
    // The container that the call was given here stands for the departed one that it really used.
    const own = basis.departure && this.departed.latestOf(call.action);
    if (own) this.departed.take((entry) => entry === own);
    const isUnwatched = basis.lastUsedMs <= this.unwatchedUntilMs;
    if (!isUnwatched) this.lifetime.noteSurvival(startedAtMs - basis.idleSinceMs);
    // A call that ran before the silence ended says nothing of a restart.
    const hasOutlasted = isUnwatched && call.completedAtMs! > this.unwatchedUntilMs;
    if (hasOutlasted && this.mayHaveRestarted) {
      this.mayHaveRestarted = false;
      this.bringBack(this.departed.take(({ departure }) => departure === 'unseen'));
    }
    if (!basis.departure) return;
    if (basis.departure === 'evicted') this.stepStemCells(basis, -MIN_ACTION_MEMORY_MB);
    // If this container survived, so did all that were used after it.
    this.bringBack(this.departed.take((e) => e.container.lastUsedMs >= basis.lastUsedMs));
  }

  /**
   * Whether eviction can explain a missing container: no known timeout does, and the containers
   * used since nearly fill the pool.
   */
  private mayHaveBeenEvicted(call: TrackedCall, { lastUsedMs, idleSinceMs }: GuessBasis): boolean {
    if (this.createdAtMs <= lastUsedMs) return false;
    if (this.lifetime.hasSeenExpiryWithin(call.startedAtMs - idleSinceMs)) return false;
    let usedSinceMb = 0;
    for (const container of this.pool.containers) {
      const wasInUse = container.activeCalls > 0 || container.idleSinceMs >= lastUsedMs;
      if (wasInUse && container !== call.container) usedSinceMb += container.action.memoryMb;
    }
    return (
      usedSinceMb > 0 && usedSinceMb + call.action.memoryMb + NEARLY_FULL_MB > this.pool.capacityMb
    );
  }

  private stepStemCells(basis: GuessBasis, stepMb: number): void {
    if (basis.stemCellMb === this.stemCellMb) this.resize(this.memoryMb, this.stemCellMb + stepMb);
  }

  /** A call that took over a container which freed just as it came has created none. */
  private dropUncreatedContainer(call: TrackedCall, { waitMs }: TimingRecord): void {
    const reachedAtMs = call.placedAtMs - call.waitedMs + waitMs;
    const twin = this.pool.containers.find(
      ({ action, activeCalls, idleSinceMs }) =>
        activeCalls === 0 &&
        idleSinceMs >= call.startedAtMs &&
        idleSinceMs <= reachedAtMs + RACE_MS &&
        sharesContainers(action, call.action),
    );
    if (twin && twin !== call.container) this.pool.remove(twin);
  }

  private evictExcess(idleByMs: number): void {
    const idle = this.pool.containers.filter(
      ({ activeCalls, idleSinceMs }) => activeCalls === 0 && idleSinceMs <= idleByMs,
    );
    for (const oldest of idle.sort((a, b) => a.lastUsedMs - b.lastUsedMs)) {
      if (this.pool.usedMb <= this.pool.capacityMb) return;
      this.depart('evicted', (container) => container === oldest);
    }
  }

  /** The last used first, as far as they fit. */
  private bringBack(containers: readonly Container[]): void {
    for (const container of containers) {
      const fits = this.pool.usedMb + container.action.memoryMb <= this.pool.capacityMb;
      if (fits) this.pool.add(container);
      else this.departed.add(container, 'evicted', this.memoryMb);
    }
  }

  private depart(departure: Departure, matches: (container: Container) => boolean): void {
    const removed = this.pool.removeIdle(matches).sort((a, b) => a.lastUsedMs - b.lastUsedMs);
    for (const container of removed) this.departed.add(container, departure, this.memoryMb);
  }

  private discard(container: Container): void {
    if (container.activeCalls === 0) this.pool.remove(container);
  }
}
