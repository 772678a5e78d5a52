import type { ColdCause } from '../../core/episodes/call-result';
import { containerKeyOf, type Container } from '../../core/openwhisk/container-pool';
import type { Loss } from '../../core/protocol/pool-reports';
import type { Action } from '../../core/protocol/controller-messages';
import { removeAt } from '../../lib/arrays';

export interface PlacedContainer {
  readonly container: Container;
  readonly invoker: number;
}

interface Copies {
  readonly placed: PlacedContainer[];
  lastLoss: Loss | undefined;
}

/** Where each action's containers are in the whole cluster, and how it lost its last. */
export class ContainerCensus {
  private readonly copiesByKey = new Map<string, Copies>();

  add(container: Container, invoker: number): void {
    this.copiesOf(container.action).placed.push({ container, invoker });
  }

  remove(container: Container, loss: Loss): void {
    const copies = this.copiesOf(container.action);
    removeAt(
      copies.placed,
      copies.placed.findIndex((placed) => placed.container === container),
    );
    copies.lastLoss = loss;
  }

  containersOf(action: Action): readonly PlacedContainer[] {
    return this.copiesOf(action).placed;
  }

  /** Why this container, which has just been added, was needed. */
  causeOf(started: Container): ColdCause {
    const { placed, lastLoss } = this.copiesOf(started.action);
    if (placed.length === 1) return lastLoss ?? 'first';
    return placed.some(({ container }) => container.activeCalls === 0) ? 'elsewhere' : 'busy';
  }

  private copiesOf(action: Action): Copies {
    const key = containerKeyOf(action);
    let copies = this.copiesByKey.get(key);
    if (!copies) this.copiesByKey.set(key, (copies = { placed: [], lastLoss: undefined }));
    return copies;
  }
}
