import {
  containerKeyOf,
  countCopies,
  sharesContainers,
  type Container,
} from '../openwhisk/container-pool';
import { keepingCostOf } from '../openwhisk/keep-terms';
import {
  stemCellOf,
  type KeepTerms,
  type PoolCommand,
  type Preparation,
} from '../protocol/containers';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import type { FunctionDemands } from '../view/function-demands';
import type { InvokerView } from '../view/invoker-view';
import type { TrackedCall } from '../view/tracked-call';

/** A preparation that has not been reported by then is taken to have been refused. */
const REPORT_WAIT_MS = 500;

export type SendCommand = (invokerId: number, command: PoolCommand) => void;

/** One container of an action. */
export interface Copy {
  readonly invoker: InvokerView;
  readonly container: Container;
}

export type Order = Omit<Preparation, 'copies' | 'takesStemCell'> & { takesStemCell?: boolean };

interface Ordered extends Order {
  readonly atMs: number;
}

/** The pools of the invokers that follow a keeper, as it sees and commands them. */
export class Pools {
  isInForce = false;
  /** The preparations that no report shows yet. Without them, several would all go to one host. */
  private readonly ordered = new Map<InvokerView, Ordered[]>();
  private readonly orderedByKey = new Map<string, number>();
  /** By a group's usable invokers. Every cold start asks, and a large cluster is slow to walk. */
  private readonly hosts = new WeakMap<
    object,
    { reportingChanges: number; obeying: readonly InvokerView[] }
  >();

  constructor(
    private readonly view: ClusterView,
    private readonly keeperName: string,
    private readonly send: SendCommand,
  ) {}

  get demands(): FunctionDemands {
    return this.view.demands;
  }

  obeys(invoker: InvokerView): boolean {
    return this.isInForce && invoker.reported?.keeper === this.keeperName;
  }

  /** Those that obey, and that a controller would send the action's calls to. */
  hostsFor(controller: string, action: Action): readonly InvokerView[] {
    if (!this.isInForce) return [];
    const { usable } = this.view.invokers.groupFor(controller, action);
    const { reportingChanges } = this.view;
    const known = this.hosts.get(usable);
    if (known?.reportingChanges === reportingChanges) return known.obeying;
    const obeying = usable.filter((one) => this.obeys(one) && !this.view.invokers.isGoing(one));
    this.hosts.set(usable, { reportingChanges, obeying });
    return obeying;
  }

  /** Those that the operator is about to drain. They still take calls. */
  leavingInvokers(): InvokerView[] {
    return this.view.invokers.leaving();
  }

  /** The container that the call ran in, if that is now idle and can be commanded. */
  leftIdleBy({ container, invokerId }: Readonly<TrackedCall>): Copy | undefined {
    if (container?.id === undefined || container.activeCalls > 0) return undefined;
    return { invoker: this.view.invokers.get(invokerId), container };
  }

  /** Those that have been reported, busy or idle, the last used first. */
  copiesOf(action: Action): Copy[] {
    const copies: Copy[] = [];
    for (const invoker of this.holdersOf(action)) {
      for (const container of invoker.containers) {
        if (container.id === undefined || !sharesContainers(container.action, action)) continue;
        copies.push({ invoker, container });
      }
    }
    return copies.sort((a, b) => b.container.lastUsedMs - a.container.lastUsedMs);
  }

  /** How many of the action's containers have been ordered, and how many are being prepared. */
  comingFor(action: Action): { ordered: number; preparing: number } {
    let preparing = 0;
    for (const { reported } of this.holdersOf(action)) {
      preparing += reported?.preparingFor(action) ?? 0;
    }
    return { ordered: this.orderedByKey.get(containerKeyOf(action)) ?? 0, preparing };
  }

  /** Terms that the container already has are not sent again. */
  keep(copy: Copy, terms: KeepTerms): void {
    const { invoker, container } = copy;
    if (container.terms === terms || !this.canCommand(copy)) return;
    container.terms = terms;
    this.send(invoker.id, { type: 'keep', container: container.id!, terms });
  }

  release(copy: Copy): void {
    if (!this.canCommand(copy)) return;
    this.send(copy.invoker.id, { type: 'release', container: copy.container.id! });
  }

  /** Starts one more container, on the host where room is cheapest. Returns whether any had room. */
  prepare(
    order: Order,
    nowMs: number,
    hosts = this.hostsFor(order.controller, order.action),
  ): boolean {
    const { action, takesStemCell = false } = order;
    let best: InvokerView | undefined;
    let leastLoss = Infinity;
    for (const invoker of action.wishes?.prepare === false ? [] : hosts) {
      const loss = invoker.hasQueue ? Infinity : this.lossOn(invoker, order, nowMs);
      if (loss < leastLoss) [best, leastLoss] = [invoker, loss];
    }
    if (!best) return false;
    this.ordered.set(best, [...this.orderedOn(best), { ...order, atMs: nowMs }]);
    this.countOrder(action, 1);
    const { length } = this.orderedOn(best).filter((one) => sharesContainers(one.action, action));
    const copies = countCopies(best.containers, action) + length;
    this.send(best.id, { type: 'prepare', ...order, takesStemCell, copies });
    return true;
  }

  /** A start-up that takes a core from a call costs more than it could save. */
  hasCoreToSpare(invoker: InvokerView, nowMs: number): boolean {
    const { wantedCores, outsideThreads, cores } = invoker.forecastAt(nowMs);
    return wantedCores + outsideThreads + this.startUpsOn(invoker) < Math.max(cores - 1, cores / 2);
  }

  /** The containers that have been ordered there, or are being prepared. */
  startUpsOn(invoker: InvokerView): number {
    return invoker.reported!.preparing + this.orderedOn(invoker).length;
  }

  /** For a container that its invoker has begun to prepare. */
  confirm({ invoker, container }: Copy): void {
    const order = this.orderedOn(invoker).find((one) =>
      sharesContainers(one.action, container.action),
    );
    container.terms = order?.terms;
    if (order) this.forget(invoker, order);
  }

  passTime(nowMs: number): void {
    for (const [invoker, orders] of this.ordered) {
      for (const order of orders)
        if (nowMs - order.atMs >= REPORT_WAIT_MS) this.forget(invoker, order);
    }
  }

  private forget(invoker: InvokerView, order: Ordered): void {
    const others = this.orderedOn(invoker).filter((other) => other !== order);
    if (others.length > 0) this.ordered.set(invoker, others);
    else this.ordered.delete(invoker);
    this.countOrder(order.action, -1);
  }

  private countOrder(action: Action, change: 1 | -1): void {
    const key = containerKeyOf(action);
    const count = (this.orderedByKey.get(key) ?? 0) + change;
    if (count > 0) this.orderedByKey.set(key, count);
    else this.orderedByKey.delete(key);
  }

  private canCommand({ invoker, container }: Copy): boolean {
    return container.id !== undefined && this.obeys(invoker);
  }

  private holdersOf({ name }: Action): InvokerView[] {
    const ids = [...this.demands.of(name).containersByInvoker.keys()];
    return ids.map((id) => this.view.invokers.get(id));
  }

  private orderedOn(invoker: InvokerView): readonly Ordered[] {
    return this.ordered.get(invoker) ?? [];
  }

  /** It is negative where memory is free, and infinite where no room can be made. */
  private lossOn(invoker: InvokerView, order: Order, nowMs: number): number {
    const { action, displacesAbove, takesStemCell } = order;
    const ordered = this.orderedOn(invoker);
    const cells = takesStemCell && !action.blackbox ? invoker.warmSlots(stemCellOf(action)) : 0;
    if (cells > ordered.length) return -Infinity;
    const neededMb = action.memoryMb + memoryMbOf(ordered);
    const victims = invoker.reported!.roomFor(neededMb, displacesAbove);
    if (!victims) return Infinity;
    if (victims.length === 0) return neededMb + memoryMbOf(invoker.containers) - invoker.poolMb;
    // The cheaper a container is to keep, the more is lost with it.
    return victims.reduce(
      (loss, victim) => loss + victim.action.memoryMb / Math.max(1, keepingCostOf(victim, nowMs)),
      0,
    );
  }
}

function memoryMbOf(holders: readonly { readonly action: Action }[]): number {
  return holders.reduce((totalMb, { action }) => totalMb + action.memoryMb, 0);
}
