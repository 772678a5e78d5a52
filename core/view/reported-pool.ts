import {
  ContainerPool,
  newContainer,
  sharesContainers,
  type Container,
  type PoolListener,
} from '../openwhisk/container-pool';
import { stemCellFor, victimsByTerms } from '../openwhisk/keep-terms';
import type { Action } from '../protocol/controller-messages';
import {
  POOL_REPORT_INTERVAL_MS,
  type ChangeOf,
  type Loss,
  type PoolReport,
} from '../protocol/pool-reports';
import type { TrackedCall } from './tracked-call';
import type { ViewedPool } from './viewed-pool';

const NONE: readonly Container[] = [];
const MAX_SILENCE_MS = 3 * POOL_REPORT_INTERVAL_MS;

type Named = Pick<ChangeOf<'started'>, 'container' | 'action'>;

/**
 * The pool of an invoker that reports it. A call is placed before its invoker has seen it, so what
 * the call will do there is still guessed, and the guess stands until a report says otherwise.
 * A container has no `id` while it is only a guess, or once it is gone.
 */
export class ReportedPool implements ViewedPool {
  stemCellMb = 0;
  private readonly pool: ContainerPool;
  /** Also those that a call is guessed to have evicted. */
  private readonly byId = new Map<number, Container>();
  private readonly unready = new Set<number>();
  /** The name of the keeper that it follows, or null under OpenWhisk's own rules. */
  readonly keeper: string | null;
  readonly version: string | undefined;
  readonly epoch: number;
  private seq: number;
  private heardAtMs: number;

  /** `first` is the report that has the `listing`. */
  constructor(
    private readonly clock: { readonly nowMs: number },
    onChange: PoolListener,
    first: PoolReport,
    listing: ChangeOf<'listed'>,
  ) {
    const { nowMs } = clock;
    this.pool = new ContainerPool(first.poolMb, undefined, onChange);
    ({ keeper: this.keeper, version: this.version } = listing);
    ({ epoch: this.epoch, seq: this.seq } = first);
    this.heardAtMs = nowMs;
    for (const listed of listing.containers) {
      const container = listed.isReady ? this.add(listed, 0) : this.addUnready(listed);
      container.lastUsedMs = nowMs - listed.sinceUseMs;
      container.idleSinceMs = nowMs - listed.idleMs;
    }
  }

  get containers(): readonly Container[] {
    return this.pool.containers;
  }

  /** How many containers are being prepared. */
  get preparing(): number {
    return this.unready.size;
  }

  /** How many of them are the action's. */
  preparingFor(action: Action): number {
    let count = 0;
    for (const id of this.unready) if (sharesContainers(this.byId.get(id)!.action, action)) count++;
    return count;
  }

  /** Whether no report was lost before this one. */
  isNext({ epoch, seq }: PoolReport): boolean {
    return epoch === this.epoch && seq === this.seq + 1;
  }

  hasFallenSilent(nowMs: number): boolean {
    return nowMs - this.heardAtMs > MAX_SILENCE_MS;
  }

  warmSlots(action: Action): number {
    return this.pool.warmSlots(action);
  }

  nextFor(action: Action): Container | undefined {
    return this.pool.latestFor(action);
  }

  victimsFor(action: Action): readonly Container[] {
    if (this.keeper === null) return this.pool.victimsFor(action);
    if (stemCellFor(this.pool, action)) return NONE;
    return this.roomFor(action.memoryMb) ?? this.pool.victimsFor(action);
  }

  /** As `victimsByTerms`. */
  roomFor(memoryMb: number, aboveCost?: number): Container[] | undefined {
    return victimsByTerms(this.pool, memoryMb, this.clock.nowMs, aboveCost);
  }

  mayStillHave(): boolean {
    return false;
  }

  start(call: TrackedCall, nowMs: number): boolean {
    const { pool } = this;
    const { action } = call;
    const warm = pool.latestFor(action);
    if (warm) {
      call.container = pool.use(warm, nowMs);
      return true;
    }
    const stemCell = stemCellFor(pool, action);
    const victims = stemCell ? [stemCell] : this.victimsFor(action);
    if (victims.length === 0 && pool.usedMb + action.memoryMb > pool.capacityMb) return false;
    for (const victim of victims) pool.remove(victim, 'evicted');
    call.container = pool.addBusy(action, nowMs);
    call.guessedCold = true;
    call.victims = victims;
    return true;
  }

  seat(call: TrackedCall): void {
    const { pool } = this;
    const own = pool.latestFor(call.action);
    call.container = own
      ? pool.use(own, call.startedAtMs)
      : pool.addBusy(call.action, call.startedAtMs);
  }

  release(call: TrackedCall, nowMs: number): void {
    const container = call.container!;
    this.pool.release(container, nowMs);
    if (container.id !== undefined) return;
    // No start was reported, so the call found a container after all.
    if (container.activeCalls === 0) this.pool.remove(container);
    this.spareVictimsOf(call);
  }

  /**
   * `call` is the one that the report names, if the view has it. Returns the container that the
   * report is about.
   */
  apply(report: PoolReport, memoryMb: number, call?: TrackedCall): Container | undefined {
    const { change, poolMb } = report;
    this.seq = report.seq;
    this.heardAtMs = this.clock.nowMs;
    this.pool.capacityMb = poolMb;
    this.stemCellMb = Math.max(0, memoryMb - poolMb);
    switch (change.is) {
      case 'started':
        return this.onStarted(change, call);
      case 'preparing':
        return this.addUnready(change);
      case 'ready': {
        if (!this.unready.delete(change.container)) return undefined;
        const container = this.byId.get(change.container)!;
        return Object.assign(container, { activeCalls: 0, idleSinceMs: this.clock.nowMs });
      }
      case 'gone':
        return this.drop(change.container, change.loss);
      case 'listed':
      case 'alive':
        return undefined;
    }
  }

  forgetContainers(): void {
    for (const container of [...this.pool.containers]) this.pool.remove(container);
    for (const container of this.byId.values()) container.id = undefined;
  }

  private onStarted(listed: Named, call: TrackedCall | undefined): Container {
    // The call may have claimed a container that was being prepared.
    this.drop(listed.container, 'destroyed');
    const guessed = call?.container;
    if (!guessed) return this.add(listed, 0);
    this.spareVictimsOf(call);
    call.guessedCold = true;
    if (guessed.id === undefined && this.pool.containers.includes(guessed)) {
      guessed.id = listed.container;
      this.byId.set(listed.container, guessed);
      return guessed;
    }
    guessed.activeCalls--;
    return (call.container = this.add(listed, 1));
  }

  /** An eviction is reported before the start that caused it, so the others did not happen. */
  private spareVictimsOf(call: TrackedCall): void {
    for (const victim of call.victims) {
      if (victim.id !== undefined) this.pool.add(victim);
    }
    call.victims = NONE;
  }

  /** It takes no call until it is ready, which is how a full container looks. */
  private addUnready(named: Named): Container {
    this.drop(named.container, 'destroyed');
    this.unready.add(named.container);
    return this.add(named, named.action.maxConcurrent);
  }

  private add({ container: id, action }: Named, activeCalls: number): Container {
    const container = newContainer(action, activeCalls, this.clock.nowMs);
    container.id = id;
    this.byId.set(id, container);
    this.pool.add(container);
    return container;
  }

  private drop(id: number, loss: Loss): Container | undefined {
    let container = this.byId.get(id);
    if (!container) return undefined;
    this.byId.delete(id);
    this.unready.delete(id);
    // Only idle containers are evicted or expire, so the call that it seems to have took its twin.
    const twin = container.activeCalls > 0 && loss !== 'destroyed' && this.idleTwinOf(container);
    if (twin) {
      this.byId.set((container.id = twin.id!), container);
      container.terms = twin.terms;
      container = twin;
    }
    container.id = undefined;
    this.pool.remove(container, loss);
    return container;
  }

  private idleTwinOf({ action }: Container): Container | undefined {
    return this.pool.containers.find(
      (other) => other.activeCalls === 0 && sharesContainers(other.action, action),
    );
  }
}
