import { removeAt } from '../../lib/arrays';
import type { KeepTerms } from '../protocol/containers';
import type { Action } from '../protocol/controller-messages';
import type { Loss } from '../protocol/pool-reports';

/** OpenWhisk's `pause-grace` plus `idle-container`. */
export const DEFAULT_IDLE_LIFETIME_MS = 610_000;
export const MIN_ACTION_MEMORY_MB = 128;

/** Its container stays on every invoker that has just become healthy. */
export const HEALTH_TEST_ACTION: Action = {
  name: 'whisk.system/invokerHealthTestAction',
  revision: '',
  caller: 'whisk.system',
  memoryMb: MIN_ACTION_MEMORY_MB,
  timeoutMs: 60_000,
  maxConcurrent: 1,
  blackbox: false,
};

/** The real one's name ends in its controller's id. */
export function isHealthTest(actionName: string): boolean {
  return actionName.startsWith(HEALTH_TEST_ACTION.name);
}

export interface Container {
  readonly action: Action;
  activeCalls: number;
  /** When its last call was dispatched, not when that ended. OpenWhisk evicts by this. */
  lastUsedMs: number;
  idleSinceMs: number;
  /** These two only on an invoker that follows a keeper. The id is that invoker's own. */
  id?: number;
  terms?: KeepTerms;
}

/** Every container gets every field, since V8 is slow at code that meets objects of many shapes. */
export function newContainer(
  action: Action,
  activeCalls: number,
  lastUsedMs: number,
  idleSinceMs: number = lastUsedMs,
): Container {
  return { action, activeCalls, lastUsedMs, idleSinceMs, id: undefined, terms: undefined };
}

/** Hears of each container that joins a pool, and of each that leaves it with the reason. */
export type PoolListener = (container: Container, loss?: Loss) => void;

export interface Acquisition {
  readonly container: Container;
  readonly cold: boolean;
  readonly victims: readonly Container[];
}

const BUCKET_BITS = 8;
const NONE: readonly Container[] = [];
const lastTagged = { action: HEALTH_TEST_ACTION, tag: tagOfName(HEALTH_TEST_ACTION.name) };

export function sharesContainers(a: Action, b: Action): boolean {
  return a === b || (a.name === b.name && a.revision === b.revision && a.caller === b.caller);
}

/** How many of the containers are the action's. */
export function countCopies(containers: readonly Readonly<Container>[], action: Action): number {
  return containers.filter((container) => sharesContainers(container.action, action)).length;
}

/** A decision looks up every victim's key, and a new string would have to be hashed each time. */
// eslint-disable-next-line no-restricted-syntax -- A key follows from its action alone.
const containerKeys = new WeakMap<Action, string>();

/** Equal for the actions that share containers. */
export function containerKeyOf(action: Action): string {
  let key = containerKeys.get(action);
  if (key === undefined) {
    key = [action.caller, action.name, action.revision].join('\n');
    containerKeys.set(action, key);
  }
  return key;
}

/**
 * A small integer that tells most actions apart, far quicker than comparing their names would. It is
 * made of the name's length and last characters, since names tend to share their beginnings.
 */
function tagOf(action: Action): number {
  // A decision asks every invoker's pool about one action.
  if (action !== lastTagged.action) {
    lastTagged.action = action;
    lastTagged.tag = tagOfName(action.name);
  }
  return lastTagged.tag;
}

function tagOfName(name: string): number {
  const { length } = name;
  return (
    (length << 21) ^
    (name.charCodeAt(length - 3) << 14) ^
    (name.charCodeAt(length - 2) << 7) ^
    name.charCodeAt(length - 1)
  );
}

function bucketOf(tag: number): number {
  return Math.imul(tag, 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

/**
 * How an invoker reuses, creates and evicts containers, without stem cells. The simulator
 * runs it as the truth; the cluster view runs it on what the controller reports.
 */
export class ContainerPool {
  private readonly members: Container[] = [];
  /** One for each member. */
  private readonly tags: number[] = [];
  /** Most pools have no container of the action that they are asked about, which this shows at once. */
  private readonly membersByBucket = new Uint16Array(2 ** BUCKET_BITS);
  private memberMemoryMb = 0;
  /** No container has been idle since before this. */
  private idleSinceMs = Infinity;

  constructor(
    public capacityMb: number,
    public idleLifetimeMs = DEFAULT_IDLE_LIFETIME_MS,
    private readonly onChange?: PoolListener,
  ) {}

  get containers(): readonly Container[] {
    return this.members;
  }

  get usedMb(): number {
    return this.memberMemoryMb;
  }

  /** How many calls of this action could start now without a new container. */
  warmSlots(action: Action): number {
    const { tags, members } = this;
    const tag = tagOf(action);
    if (this.membersByBucket[bucketOf(tag)] === 0) return 0;
    let slots = 0;
    for (let index = 0; index < tags.length; index++) {
      if (tags[index] !== tag || !sharesContainers(members[index]!.action, action)) continue;
      slots += Math.max(0, action.maxConcurrent - members[index]!.activeCalls);
    }
    return slots;
  }

  /** One of the action's busy containers if it has any, else the one that was last used. */
  lastUsedOf(action: Action): Container | undefined {
    const tag = tagOf(action);
    let last: Container | undefined;
    for (let index = 0; index < this.tags.length; index++) {
      if (this.tags[index] !== tag) continue;
      const container = this.members[index]!;
      if (!sharesContainers(container.action, action)) continue;
      if (container.activeCalls > 0) return container;
      if (!last || container.idleSinceMs > last.idleSinceMs) last = container;
    }
    return last;
  }

  /** A container for one call, or undefined if the call must wait in the run buffer. */
  acquire(action: Action, nowMs: number): Acquisition | undefined {
    const container = this.reuse(action, nowMs);
    return container ? { container, cold: false, victims: NONE } : this.create(action, nowMs);
  }

  /** Gives the call to one of the action's containers, if any has a slot. */
  reuse(action: Action, nowMs: number): Container | undefined {
    const container = this.nextFor(action);
    return container && this.use(container, nowMs);
  }

  use(container: Container, nowMs: number): Container {
    container.activeCalls++;
    container.lastUsedMs = nowMs;
    return container;
  }

  /** The container that `reuse` would choose. */
  nextFor(action: Action): Container | undefined {
    const tag = tagOf(action);
    for (let index = 0; index < this.tags.length; index++) {
      if (this.tags[index] !== tag) continue;
      const container = this.members[index]!;
      if (hasCapacity(container) && sharesContainers(container.action, action)) return container;
    }
    return undefined;
  }

  /** Of the action's containers that have a slot, the one that was last used. */
  latestFor(action: Action): Container | undefined {
    const tag = tagOf(action);
    if (this.membersByBucket[bucketOf(tag)] === 0) return undefined;
    let latest: Container | undefined;
    for (let index = 0; index < this.tags.length; index++) {
      if (this.tags[index] !== tag) continue;
      const container = this.members[index]!;
      if (!hasCapacity(container) || !sharesContainers(container.action, action)) continue;
      if (!latest || container.lastUsedMs > latest.lastUsedMs) latest = container;
    }
    return latest;
  }

  /** A new container for one call, or undefined if no room can be made. */
  create(action: Action, nowMs: number): Acquisition | undefined {
    const fits = this.memberMemoryMb + action.memoryMb <= this.capacityMb;
    const victims = this.victimsFor(action);
    for (const victim of victims) this.remove(victim, 'evicted');
    // OpenWhisk does not check capacity again after evicting, so the pool can exceed it.
    if (!fits && victims.length === 0) return undefined;
    return { container: this.addBusy(action, nowMs), cold: true, victims };
  }

  addBusy(action: Action, nowMs: number): Container {
    const container = newContainer(action, 1, nowMs);
    this.add(container);
    return container;
  }

  release(container: Container, nowMs: number): void {
    container.activeCalls--;
    container.idleSinceMs = nowMs;
  }

  addIdle(action: Action, lastUsedMs: number, idleSinceMs: number = lastUsedMs): void {
    this.add(newContainer(action, 0, lastUsedMs, idleSinceMs));
  }

  remove(container: Container, loss: Loss = 'destroyed'): void {
    const index = this.members.indexOf(container);
    if (index < 0) return;
    this.membersByBucket[bucketOf(this.tags[index]!)]!--;
    removeAt(this.members, index);
    removeAt(this.tags, index);
    this.memberMemoryMb -= container.action.memoryMb;
    this.onChange?.(container, loss);
  }

  /** Removes the idle containers that match, and returns them. */
  removeIdle(matches: (container: Container) => boolean, loss?: Loss): Container[] {
    const removed = this.members.filter((member) => member.activeCalls === 0 && matches(member));
    for (const container of removed) this.remove(container, loss);
    return removed;
  }

  /** No container that is there now, or comes later, expires sooner. */
  earliestExpiryMs(nowMs: number): number {
    return Math.min(nowMs, this.idleSinceMs) + this.idleLifetimeMs;
  }

  removeExpired(nowMs: number): readonly Container[] {
    return nowMs - this.idleSinceMs < this.idleLifetimeMs ? NONE : this.expire(nowMs);
  }

  private expire(nowMs: number): Container[] {
    const removed = this.removeIdle(
      (idle) => idle.idleSinceMs <= nowMs - this.idleLifetimeMs,
      'expired',
    );
    this.idleSinceMs = Math.min(...this.members.map(({ idleSinceMs }) => idleSinceMs));
    return removed;
  }

  add(container: Container): void {
    this.members.push(container);
    const tag = tagOf(container.action);
    this.tags.push(tag);
    this.membersByBucket[bucketOf(tag)]!++;
    this.idleSinceMs = Math.min(this.idleSinceMs, container.idleSinceMs);
    this.memberMemoryMb += container.action.memoryMb;
    this.onChange?.(container);
  }

  /**
   * What a cold start would evict. Unallocated memory does not lower the target, as in OpenWhisk.
   */
  victimsFor({ memoryMb }: Action): readonly Container[] {
    if (this.memberMemoryMb + memoryMb <= this.capacityMb) return NONE;
    let freePoolMb = 0;
    let idleMb = 0;
    for (const container of this.members) {
      if (hasCapacity(container)) freePoolMb += container.action.memoryMb;
      if (container.activeCalls === 0) idleMb += container.action.memoryMb;
    }
    let targetMb = Math.min(memoryMb, freePoolMb);
    if (idleMb < targetMb) return NONE;
    const victims: Container[] = [];
    while (targetMb > 0) {
      const victim = this.nextVictim(victims)!;
      victims.push(victim);
      targetMb -= victim.action.memoryMb;
    }
    return victims;
  }

  private nextVictim(taken: readonly Container[]): Container | undefined {
    let victim: Container | undefined;
    for (const container of this.members) {
      if (container.activeCalls > 0 || taken.includes(container)) continue;
      if (!victim || container.lastUsedMs < victim.lastUsedMs) victim = container;
    }
    return victim;
  }
}

function hasCapacity(container: Container): boolean {
  return container.activeCalls < container.action.maxConcurrent;
}
