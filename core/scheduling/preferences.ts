import type { Action } from '../protocol/controller-messages';
import { narrowed, type InvokerGroup } from '../view/invoker-registry';
import type { InvokerView } from '../view/invoker-view';

/**
 * The soft filter: of the invokers with room for the call, those that meet most of its
 * preferences. If none with room meets any, the call may go anywhere.
 */
export function preferred(group: InvokerGroup, action: Action): InvokerGroup {
  const { wishes } = action;
  if (!wishes?.prefers && !wishes?.dataZone) return group;
  let best: InvokerView[] = [];
  let mostMet = 1;
  for (const invoker of group.usable) {
    const met = preferencesMet(invoker, group, action);
    if (met < mostMet || !invoker.hasRoomFor(action)) continue;
    if (met > mostMet) [best, mostMet] = [[], met];
    best.push(invoker);
  }
  return best.length > 0 ? narrowed(group, best) : group;
}

export function preferencesMet(
  invoker: InvokerView,
  group: InvokerGroup,
  { wishes }: Action,
): number {
  const { zone } = invoker.machine;
  const tags = group.tags.get(invoker.id);
  let met = zone !== undefined && zone === wishes?.dataZone ? 1 : 0;
  for (const label of wishes?.prefers ?? []) {
    if (label === invoker.work.hardware || label === zone || tags?.includes(label)) met++;
  }
  return met;
}
