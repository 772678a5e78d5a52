import { Turns } from '../../adapters/process/turns';
import type { InvokerInfo } from '../../core/protocol/controller-messages';
import type { InvokerView } from '../../core/view/invoker-view';
import { listedInvokers, type AgentState } from '../status';
import { MEMORY_STATES, memoryMbOf, type MemoryMb } from './invoker-memory';

/** Sums over the listed invokers. */
export class ClusterTotals {
  readonly byStatus = { up: 0, unhealthy: 0, unresponsive: 0, down: 0 };
  readonly byDrainPhase = { leaving: 0, drained: 0, returning: 0 };
  /** The calls in flight on each of `listed`. */
  readonly calls: Int32Array;
  /** Those that are not up, and that nobody has drained. */
  unusable = 0;
  callsInFlight = 0;
  mostCallsInFlight = 0;
  /** This and the rest are of the invokers that are up and not drained. */
  memoryMb = 0;
  reservedMb = 0;
  readonly containerMb: MemoryMb = { busy: 0, idle: 0, free: 0 };
  withoutFreshSample = 0;
  /** Undefined if none has ever sent a sample. */
  oldestSampleAgeMs: number | undefined = undefined;

  /** Takes a large cluster in several turns, between which calls are answered. */
  static async of(state: AgentState): Promise<ClusterTotals> {
    const { view } = state.dispatcher;
    const totals = new ClusterTotals(listedInvokers(view));
    const turns = new Turns();
    for (const [at, { id }] of totals.listed.entries()) {
      totals.add(at, view.invokers.get(id), state.nowMs());
      if (turns.isOver) await turns.next();
    }
    return totals;
  }

  private constructor(readonly listed: readonly InvokerInfo[]) {
    this.calls = new Int32Array(listed.length);
  }

  private add(index: number, invoker: InvokerView, nowMs: number): void {
    const { status, drain } = this.listed[index]!;
    const { callsInFlight, memoryMb, unreservedMb, sampledAtMs } = invoker;
    this.byStatus[status]++;
    if (drain) this.byDrainPhase[drain]++;
    this.calls[index] = callsInFlight;
    this.callsInFlight += callsInFlight;
    this.mostCallsInFlight = Math.max(this.mostCallsInFlight, callsInFlight);
    if (drain === 'drained') return;
    if (status !== 'up') return void this.unusable++;
    this.memoryMb += memoryMb;
    this.reservedMb += memoryMb - unreservedMb;
    const ownMb = memoryMbOf(invoker);
    for (const state of MEMORY_STATES) this.containerMb[state] += ownMb[state];
    if (!invoker.freshSample(nowMs)) this.withoutFreshSample++;
    if (sampledAtMs === undefined) return;
    this.oldestSampleAgeMs = Math.max(this.oldestSampleAgeMs ?? 0, nowMs - sampledAtMs);
  }
}
