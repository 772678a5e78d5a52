import type { InvokerInfo } from '../../core/protocol/controller-messages';
import type { ClusterView } from '../../core/view/cluster-view';
import { listedInvokers } from '../status';

export interface ClusterTotals {
  readonly byStatus: Record<InvokerInfo['status'], number>;
  callsInFlight: number;
  mostCallsInFlight: number;
  /** This and the rest are of the invokers that are up. */
  memoryMb: number;
  reservedMb: number;
  withoutFreshSample: number;
  /** Undefined if none has ever sent a sample. */
  oldestSampleAgeMs: number | undefined;
}

/** One pass that allocates nothing for an invoker, since no call is answered meanwhile. */
export function totalsOf(view: ClusterView, nowMs: number): ClusterTotals {
  const totals: ClusterTotals = {
    byStatus: { up: 0, unhealthy: 0, unresponsive: 0, down: 0 },
    callsInFlight: 0,
    mostCallsInFlight: 0,
    memoryMb: 0,
    reservedMb: 0,
    withoutFreshSample: 0,
    oldestSampleAgeMs: undefined,
  };
  let oldestSampleAtMs = Infinity;
  for (const { id, status } of listedInvokers(view)) {
    const invoker = view.invokers.get(id);
    totals.byStatus[status]++;
    totals.callsInFlight += invoker.callsInFlight;
    totals.mostCallsInFlight = Math.max(totals.mostCallsInFlight, invoker.callsInFlight);
    if (status !== 'up') continue;
    totals.memoryMb += invoker.memoryMb;
    totals.reservedMb += invoker.memoryMb - invoker.unreservedMb;
    if (!invoker.freshSample(nowMs)) totals.withoutFreshSample++;
    oldestSampleAtMs = Math.min(oldestSampleAtMs, invoker.sampledAtMs ?? Infinity);
  }
  if (oldestSampleAtMs < Infinity) totals.oldestSampleAgeMs = Math.max(0, nowMs - oldestSampleAtMs);
  return totals;
}
