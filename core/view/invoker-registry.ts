import type { Action, InvokerInfo } from '../protocol/controller-messages';
import type { InvokerView } from './invoker-view';
import { MAX_CONTROLLERS } from './stream-positions';

/** One of OpenWhisk's two pools, in order of id. */
export interface InvokerGroup {
  readonly members: readonly InvokerView[];
  readonly usable: readonly InvokerView[];
  readonly usableById: ReadonlyMap<number, InvokerView>;
}

export interface InvokerList {
  readonly controller: string;
  readonly epoch: number;
  readonly invokers: InvokerInfo[];
}

interface Listing {
  readonly list: InvokerList;
  readonly managed: InvokerGroup;
  readonly blackbox: InvokerGroup;
}

const EMPTY_GROUP: InvokerGroup = { members: [], usable: [], usableById: new Map() };

/**
 * Every invoker that has been heard of, and which of them a call may use. Health is kept by
 * controller: one that is starting lists as down the invokers that it has not yet heard from.
 */
export class InvokerRegistry {
  private readonly byId: (InvokerView | undefined)[] = [];
  private readonly known: InvokerView[] = [];
  /** The newest last. */
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly create: (id: number) => InvokerView) {}

  all(): readonly InvokerView[] {
    return this.known;
  }

  get(id: number): InvokerView {
    let invoker = this.byId[id];
    if (!invoker) this.known.push((invoker = this.byId[id] = this.create(id)));
    return invoker;
  }

  groupFor(controller: string, action: Action): InvokerGroup {
    const listing = this.listings.get(controller);
    return (action.blackbox ? listing?.blackbox : listing?.managed) ?? EMPTY_GROUP;
  }

  update({ controller, epoch, invokers }: InvokerList, nowMs: number): void {
    const earlier = this.listings.get(controller)?.list;
    const before = new Map(earlier?.epoch === epoch ? earlier.invokers.map(statusById) : []);
    for (const { id, status, memoryMb } of invokers) {
      const invoker = this.get(id);
      const statusBefore = before.get(id) ?? 'down';
      if (status !== 'down') invoker.resize(memoryMb);
      if (status === 'down' && statusBefore !== 'down') invoker.loseContainers();
      if (status === 'up' && statusBefore !== 'up') invoker.passHealthTest(nowMs);
    }
    this.listings.delete(controller);
    if (this.listings.size >= MAX_CONTROLLERS) {
      this.listings.delete(this.listings.keys().next().value!);
    }
    this.listings.set(controller, {
      list: { controller, epoch, invokers },
      managed: this.groupOf(invokers.filter(({ managed }) => managed)),
      blackbox: this.groupOf(invokers.filter(({ blackbox }) => blackbox)),
    });
  }

  /** Each controller's latest list, the newest last. */
  lists(): InvokerList[] {
    return [...this.listings.values()].map(({ list }) => list);
  }

  private groupOf(infos: readonly InvokerInfo[]): InvokerGroup {
    const usable = infos.filter(({ status }) => status === 'up').map(({ id }) => this.get(id));
    return {
      members: infos.map(({ id }) => this.get(id)),
      usable,
      usableById: new Map(usable.map((invoker) => [invoker.id, invoker])),
    };
  }
}

function statusById({ id, status }: InvokerInfo): [number, InvokerInfo['status']] {
  return [id, status];
}
