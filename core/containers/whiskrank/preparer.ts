import { RecentMap } from '../../../lib/recent-map';
import { costAt } from '../../openwhisk/keep-terms';
import type { Action } from '../../protocol/controller-messages';
import type { InvokerView } from '../../view/invoker-view';
import type { Order, Pools } from '../pools';
import type { Habits } from './habits';
import { DISPLACEMENT_MARGIN } from './terms';

const MAX_NAMESPACES = 4096;
/** Enough for a namespace whose timers all fire in the same second. */
const MAX_SAVED = 256;
/** The age at which a new container's cost is weighed against what it would displace. */
const WEIGHED_AT_MS = 1000;

type Wanted = Pick<Order, 'reason' | 'terms' | 'takesStemCell'> & { displacesAbove?: number };

/**
 * The limits on starting an action's container ahead of its call, whatever the reason. Each call earns
 * its namespace one preparation, so none can have more started than it calls for.
 */
export class Preparer {
  private readonly savedByCaller = new RecentMap<number>(MAX_NAMESPACES);

  /** `byDefault` is for the actions that have no annotation. */
  constructor(
    private readonly pools: Pools,
    private readonly byDefault: boolean,
  ) {}

  mayPrepare({ wishes }: Action): boolean {
    return wishes?.prepare ?? this.byDefault;
  }

  earn(action: Action): void {
    if (!this.mayPrepare(action)) return;
    const saved = this.savedByCaller.get(action.caller) ?? 0;
    this.savedByCaller.set(action.caller, Math.min(MAX_SAVED, saved + 1));
  }

  /** Orders containers until the action has `count`, or one cannot be had. */
  topUp(habits: Habits, count: number, wanted: Wanted, nowMs: number): void {
    const { action } = habits;
    let lacking = count - this.pools.demands.containersOf(action);
    if (lacking > 0) lacking -= this.pools.comingFor(action).ordered;
    while (lacking-- > 0 && this.prepare(habits, wanted, nowMs));
  }

  /** Returns whether it ordered one. `isHost` narrows the invokers that may take it. */
  prepare(
    habits: Habits,
    wanted: Wanted,
    nowMs: number,
    isHost = (invoker: InvokerView): boolean => this.pools.hasCoreToSpare(invoker, nowMs),
  ): boolean {
    const { pools } = this;
    const { action, controller } = habits;
    const staysPut = habits.staysPut && wanted.reason !== 'drain';
    const saved = this.savedByCaller.get(action.caller) ?? 0;
    if (saved === 0 || habits.isRetired || !this.mayPrepare(action)) return false;
    const { lastInvokerId } = pools.demands.of(action.name);
    const hosts = pools
      .hostsFor(controller, action)
      .filter((invoker) => (!staysPut || invoker.id === lastInvokerId) && isHost(invoker));
    const displacesAbove = DISPLACEMENT_MARGIN * costAt(wanted.terms, WEIGHED_AT_MS);
    const isOrdered = pools.prepare(
      { action, controller, displacesAbove, ...wanted },
      nowMs,
      hosts,
    );
    if (isOrdered) this.savedByCaller.set(action.caller, saved - 1);
    return isOrdered;
  }
}
