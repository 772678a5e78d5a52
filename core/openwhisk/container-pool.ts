import { removeAt } from '../../lib/arrays';
import type { Action } from '../protocol/controller-messages';
import { javaStringHash } from './stock-hash';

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
  /** When its last call was dispatched, not when that ended. Eviction goes by this. */
  lastUsedMs: number;
  idleSinceMs: number;
}

export interface Acquisition {
  readonly container: Container;
  readonly cold: boolean;
  readonly victims: readonly Container[];
}

const NONE: readonly Container[] = [];

export function sharesContainers(a: Action, b: Action): boolean {
  return a === b || (a.name === b.name && a.revision === b.revision && a.caller === b.caller);
}

/** Every pool in turn is asked about one action. */
let lastTagged = HEALTH_TEST_ACTION;
let lastTag = javaStringHash(lastTagged.name) >> 2;

/** A small integer that tells most actions apart, far quicker than their names would. */
function tagOf(action: Action): number {
  if (action !== lastTagged) lastTag = javaStringHash((lastTagged = action).name) >> 2;
  return lastTag;
}

/**
 * An invoker's rule for reusing, creating and evicting containers, without stem cells. The
 * simulator runs it as the truth; the cluster view runs it on what the controller reports.
 */
export class ContainerPool {
  private readonly members: Container[] = [];
  /** One for each member. */
  private readonly tags: number[] = [];
  private memberMemoryMb = 0;
  /** No container has been idle since before this. */
  private idleSinceMs = Infinity;

  constructor(
    public capacityMb: number,
    public idleLifetimeMs: number = DEFAULT_IDLE_LIFETIME_MS,
    private readonly onChange?: (action: Action, change: 1 | -1) => void,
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
    const tag = tagOf(action);
    for (let index = 0; index < this.tags.length; index++) {
      if (this.tags[index] !== tag) continue;
      const container = this.members[index]!;
      if (hasCapacity(container) && sharesContainers(container.action, action)) {
        container.activeCalls++;
        container.lastUsedMs = nowMs;
        return { container, cold: false, victims: NONE };
      }
    }
    const fits = this.memberMemoryMb + action.memoryMb <= this.capacityMb;
    const victims = this.victimsFor(action);
    for (const victim of victims) this.remove(victim);
    // OpenWhisk does not check capacity again after evicting, so the pool can exceed it.
    if (!fits && victims.length === 0) return undefined;
    const container = { action, activeCalls: 1, lastUsedMs: nowMs, idleSinceMs: nowMs };
    this.add(container);
    return { container, cold: true, victims };
  }

  release(container: Container, nowMs: number): void {
    container.activeCalls--;
    container.idleSinceMs = nowMs;
  }

  addIdle(action: Action, lastUsedMs: number, idleSinceMs: number = lastUsedMs): void {
    this.add({ action, activeCalls: 0, lastUsedMs, idleSinceMs });
  }

  remove(container: Container): void {
    const index = this.members.indexOf(container);
    if (index < 0) return;
    removeAt(this.members, index);
    removeAt(this.tags, index);
    this.memberMemoryMb -= container.action.memoryMb;
    this.onChange?.(container.action, -1);
  }

  /** Removes the idle containers that match, and returns them. */
  removeIdle(matches: (container: Container) => boolean): Container[] {
    const removed = this.members.filter((member) => member.activeCalls === 0 && matches(member));
    for (const container of removed) this.remove(container);
    return removed;
  }

  removeExpired(nowMs: number): readonly Container[] {
    if (nowMs - this.idleSinceMs < this.idleLifetimeMs) return NONE;
    return this.removeIdleSince(nowMs - this.idleLifetimeMs);
  }

  private removeIdleSince(cutoffMs: number): Container[] {
    const removed = this.removeIdle(({ idleSinceMs }) => idleSinceMs <= cutoffMs);
    this.idleSinceMs = Math.min(...this.members.map(({ idleSinceMs }) => idleSinceMs));
    return removed;
  }

  add(container: Container): void {
    this.members.push(container);
    this.tags.push(tagOf(container.action));
    this.idleSinceMs = Math.min(this.idleSinceMs, container.idleSinceMs);
    this.memberMemoryMb += container.action.memoryMb;
    this.onChange?.(container.action, 1);
  }

  /** What a cold start would evict. Unallocated memory does not lower the target, as in OpenWhisk. */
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
      const oldest = this.oldestIdle(victims)!;
      victims.push(oldest);
      targetMb -= oldest.action.memoryMb;
    }
    return victims;
  }

  private oldestIdle(taken: readonly Container[]): Container | undefined {
    let oldest: Container | undefined;
    for (const container of this.members) {
      if (container.activeCalls > 0 || taken.includes(container)) continue;
      if (!oldest || container.lastUsedMs < oldest.lastUsedMs) oldest = container;
    }
    return oldest;
  }
}

function hasCapacity(container: Container): boolean {
  return container.activeCalls < container.action.maxConcurrent;
}
