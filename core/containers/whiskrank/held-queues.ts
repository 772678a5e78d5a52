import type { PlacementRequest } from '../../policies/policy';
import type { InvokerView } from '../../view/invoker-view';
import type { Pools } from '../pools';
import type { Habits } from './habits';
import type { Preparer } from './preparer';
import { leadMsOf, waitingTermsOf } from './terms';

/** A container that runs for longer seldom comes free during a start-up, so a hold would gain nothing. */
const LONGEST_RUN_IN_STARTS = 4;

/**
 * Decides about a call that its policy would start cold. It is held instead if a container is being
 * prepared for it, or can be while a busy one may come free. It then takes whichever is ready first.
 */
export function holdsForContainer(
  habits: Habits,
  { action, demand, holding, candidates, nowMs }: PlacementRequest,
  invokerId: number,
  pools: Pools,
  preparer: Preparer,
): boolean {
  const chosen = candidates.find(({ id }) => id === invokerId)!;
  if (holding!.leftMs < leadMsOf(demand) || chosen.warmSlots(action) > 0) return false;
  const { ordered, preparing } = pools.comingFor(action);
  if (holding!.ownCalls <= (ordered + preparing) * action.maxConcurrent) return true;
  const hasOwn = pools.demands.containersOf(action) > preparing;
  if (!hasOwn || demand.runMs.value > LONGEST_RUN_IN_STARTS * demand.startMs.value) return false;
  const terms = waitingTermsOf(action, demand, demand.startMs.value);
  const isHost = (invoker: InvokerView): boolean =>
    invoker.id === invokerId && pools.hasCoreToSpare(invoker, nowMs);
  // The call's own cold start would have evicted and taken the same.
  const wanted = { terms, displacesAbove: -Infinity, takesStemCell: true };
  return preparer.prepare(habits, { reason: 'held-calls', ...wanted }, nowMs, isHost);
}
