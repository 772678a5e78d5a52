import type { PlacementRequest } from '../policies/policy';
import type { Container } from '../openwhisk/container-pool';
import type { Arrival, EventOf } from '../protocol/events';
import type { PoolChange } from '../protocol/pool-reports';
import type { ClusterView } from '../view/cluster-view';
import type { InvokerView } from '../view/invoker-view';
import type { TrackedCall } from '../view/tracked-call';
import type { Keeper, KeeperDefinition } from './keeper';
import { Pools, type SendCommand } from './pools';

/** Giving all containers of a large cluster their terms at once would stall the calls' answers. */
const LISTED_CONTAINERS_A_SECOND = 200;

/**
 * Plugs a keeper into the scheduler. The keeper always hears what happens, so that it knows the calls'
 * habits by the time that it is in force. Until then its orders go nowhere.
 */
export class Keeping implements Keeper {
  /** Undefined under OpenWhisk's own rules. */
  definition: KeeperDefinition | undefined = undefined;
  private current: { readonly keeper: Keeper; readonly pools: Pools } | undefined = undefined;
  /** The invokers of whose listings the keeper has yet to hear. */
  private readonly listed = new Set<InvokerView>();
  private listedAllowance = LISTED_CONTAINERS_A_SECOND;

  /** Without `onError`, a keeper's error is thrown. */
  constructor(
    private readonly view: ClusterView,
    private readonly send: SendCommand,
    private readonly onError?: (error: unknown) => void,
  ) {}

  get isInForce(): boolean {
    return this.current?.pools.isInForce ?? false;
  }

  /** A new keeper is not yet in force. */
  use(definition: KeeperDefinition | undefined): void {
    if (definition?.name === this.definition?.name) return;
    this.definition = definition;
    const pools = definition && new Pools(this.view, definition.name, this.send);
    this.current = pools && { keeper: definition.create(pools), pools };
  }

  setInForce(isInForce: boolean, nowMs: number): void {
    if (!this.current || isInForce === this.isInForce) return;
    this.current.pools.isInForce = isInForce;
    // After a takeover the invokers still follow, and so do not list their pools again.
    for (const invoker of this.view.invokers.all()) this.onListed(invoker, nowMs);
  }

  onArrived(event: Arrival, nowMs: number): void {
    this.ask((keeper) => keeper.onArrived?.(event, nowMs));
  }

  onPlaced(call: Readonly<TrackedCall>, event: EventOf<'placed'>): void {
    this.ask((keeper) => keeper.onPlaced?.(call, event));
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    this.ask((keeper) => keeper.onCompleted?.(call, nowMs));
  }

  onSettled(call: Readonly<TrackedCall>): void {
    this.ask((keeper) => keeper.onSettled?.(call));
  }

  onPoolChange(
    change: PoolChange,
    invoker: InvokerView,
    container: Container,
    nowMs: number,
  ): void {
    if (change.is === 'preparing') this.current?.pools.confirm({ invoker, container });
    this.ask((keeper) => keeper.onPoolChange?.(change, invoker, container, nowMs));
  }

  onListed(invoker: InvokerView, nowMs: number): void {
    this.listed.add(invoker);
    this.tellListings(nowMs);
  }

  onTimer(nowMs: number): void {
    this.current?.pools.passTime(nowMs);
    this.listedAllowance = LISTED_CONTAINERS_A_SECOND;
    this.tellListings(nowMs);
    this.ask((keeper) => keeper.onTimer?.(nowMs));
  }

  holdsInstead(request: PlacementRequest, invokerId: number): boolean {
    if (!this.isInForce) return false;
    return this.ask((keeper) => keeper.holdsInstead?.(request, invokerId)) ?? false;
  }

  actionsLeftOn(invoker: InvokerView): number | undefined {
    const keeper = this.isInForce ? this.current?.keeper : undefined;
    return keeper?.actionsLeftOn ? keeper.actionsLeftOn(invoker) : 0;
  }

  private tellListings(nowMs: number): void {
    for (const invoker of this.listed) {
      if (this.listedAllowance <= 0) return;
      this.listed.delete(invoker);
      if (!this.current?.pools.obeys(invoker)) continue;
      this.listedAllowance -= invoker.containers.length;
      this.ask((keeper) => keeper.onListed?.(invoker, nowMs));
    }
  }

  private ask<Result>(question: (keeper: Keeper) => Result): Result | undefined {
    try {
      return this.current && question(this.current.keeper);
    } catch (error) {
      if (!this.onError) throw error;
      return void this.onError(error);
    }
  }
}
