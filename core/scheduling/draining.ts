import type { Action } from '../protocol/controller-messages';
import type { EventOf } from '../protocol/events';
import type { ClusterView } from '../view/cluster-view';
import { narrowed, type InvokerGroup } from '../view/invoker-registry';
import type { InvokerView } from '../view/invoker-view';
import type { Extension } from './extension';

/**
 * Eases invokers out of service and back, under every policy. One that is leaving gets only the calls
 * that would start cold anywhere else. One that is returning gets one cold start at a time.
 */
export class Draining implements Extension {
  /** Leaving an invoker out of a large group takes longer than a decision may. */
  private readonly lastNarrowed = new WeakMap<InvokerGroup, { key: string; to: InvokerGroup }>();

  constructor(private readonly view: ClusterView) {}

  narrow(group: InvokerGroup, { action }: EventOf<'arrived'>, nowMs: number): InvokerGroup {
    const { drains } = this.view.invokers;
    if (drains.size === 0) return group;
    const spared = new Set<InvokerView>();
    for (const [invoker, phase] of drains) {
      if (!group.usableById.has(invoker.id)) continue;
      const isWarm = invoker.warmSlots(action) > 0;
      const isSpared =
        phase === 'returning'
          ? !isWarm && invoker.forecastAt(nowMs).startingCalls > 0
          : !isWarm || this.isWarmElsewhere(group, action);
      if (isSpared) spared.add(invoker);
    }
    return spared.size === 0 || spared.size === group.usable.length
      ? group
      : this.without(group, spared);
  }

  private isWarmElsewhere({ usableById }: InvokerGroup, action: Action): boolean {
    const { demands, invokers } = this.view;
    for (const id of demands.of(action.name).containersByInvoker.keys()) {
      const invoker = usableById.get(id);
      if (invoker && !invokers.isGoing(invoker) && invoker.warmSlots(action) > 0) return true;
    }
    return false;
  }

  private without(group: InvokerGroup, spared: ReadonlySet<InvokerView>): InvokerGroup {
    const key = [...spared].map(({ id }) => id).join();
    const last = this.lastNarrowed.get(group);
    if (last?.key === key) return last.to;
    const others = group.usable.filter((invoker) => !spared.has(invoker));
    const to = narrowed(group, others);
    this.lastNarrowed.set(group, { key, to });
    return to;
  }
}
