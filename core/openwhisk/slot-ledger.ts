import type { Action } from '../protocol/controller-messages';

/** A controller's count of the memory reserved on one invoker. Idle containers take none. */
export class SlotLedger {
  private totalMb = 0;
  /** Calls in flight of each action that runs several calls in one container. */
  private readonly sharedCalls = new Map<string, number>();

  get reservedMb(): number {
    return this.totalMb;
  }

  /** What one more call would reserve: nothing, if a reserved container has a slot to spare. */
  costMb(action: Action): number {
    if (action.maxConcurrent === 1) return action.memoryMb;
    const calls = this.sharedCalls.get(keyOf(action)) ?? 0;
    return calls % action.maxConcurrent === 0 ? action.memoryMb : 0;
  }

  reserve(action: Action): void {
    this.totalMb += this.costMb(action);
    this.countShared(action, 1);
  }

  release(action: Action): void {
    this.countShared(action, -1);
    this.totalMb -= this.costMb(action);
  }

  private countShared(action: Action, change: number): void {
    if (action.maxConcurrent === 1) return;
    const key = keyOf(action);
    const calls = (this.sharedCalls.get(key) ?? 0) + change;
    if (calls === 0) this.sharedCalls.delete(key);
    else this.sharedCalls.set(key, calls);
  }
}

function keyOf(action: Action): string {
  return `${action.name}\n${action.revision}`;
}
