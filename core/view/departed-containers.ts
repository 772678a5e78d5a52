import { sharesContainers, type Container } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';

/** Why the view took a container to be gone. `unseen` is in a silence of its invoker. */
export type Departure = 'evicted' | 'expired' | 'unseen';

/** The container that a guess of warm or cold rested on, as it was when the call began. */
export interface GuessBasis {
  /** Why the container was taken to be gone; undefined if it was taken to be there. */
  readonly departure: Departure | undefined;
  readonly lastUsedMs: number;
  readonly idleSinceMs: number;
  /**
   * The estimate at that moment. If it has changed since, another call has already corrected the
   * same error.
   */
  readonly stemCellMb: number;
}

export interface DepartedContainer {
  readonly container: Container;
  readonly departure: Departure;
}

/**
 * The containers that were last taken to be gone from one invoker. A call that starts warm all the
 * same shows which inference was wrong, and they can then be put back.
 */
export class DepartedContainers {
  /** The latest last. */
  private entries: DepartedContainer[] = [];
  private memoryMb = 0;

  /** No more than `limitMb` can still be there, so the earliest beyond that are forgotten. */
  add(container: Container, departure: Departure, limitMb: number): void {
    this.entries.push({ container, departure });
    this.memoryMb += container.action.memoryMb;
    while (this.memoryMb > limitMb) {
      this.memoryMb -= this.entries.shift()!.container.action.memoryMb;
    }
  }

  latestOf(action: Action): DepartedContainer | undefined {
    for (let index = this.entries.length - 1; index >= 0; index--) {
      const entry = this.entries[index]!;
      if (sharesContainers(entry.container.action, action)) return entry;
    }
    return undefined;
  }

  /** Removes those that match, and returns them, the last used first. */
  take(matches: (entry: DepartedContainer) => boolean): Container[] {
    const taken: Container[] = [];
    this.entries = this.entries.filter((entry) => {
      if (!matches(entry)) return true;
      taken.push(entry.container);
      this.memoryMb -= entry.container.action.memoryMb;
      return false;
    });
    return taken.sort((a, b) => b.lastUsedMs - a.lastUsedMs);
  }
}
