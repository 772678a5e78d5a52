import { containerKeyOf } from '../../../core/openwhisk/container-pool';
import { SlotLedger } from '../../../core/openwhisk/slot-ledger';
import { bearOnPlacement } from '../../../core/protocol/wishes';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedCall } from '../../traffic/simulated-call';

interface Standing {
  readonly invoker: number;
  readonly endsAtMs: number;
  /** The call that has its container now. */
  callId: string | undefined;
}

/** The plugin's table of the answers that also hold for their action's next calls. */
export class StandingAnswers {
  private readonly byAction = new Map<string, Standing>();
  private readonly inFlight = new Map<string, SimulatedCall['action']>();
  /** The controller's own count of each invoker's memory. */
  private readonly slots: readonly SlotLedger[];

  constructor(private readonly cluster: SimulatedCluster) {
    this.slots = cluster.invokers.map(() => new SlotLedger());
  }

  /** The invoker for the call. If there is none, the call is asked about, and the answer ends. */
  take({ action, callId }: SimulatedCall): number | undefined {
    const key = containerKeyOf(action);
    const standing = this.byAction.get(key);
    if (!standing) return undefined;
    const { invoker, endsAtMs } = standing;
    const { status, hardware } = this.cluster.invokers[invoker]!;
    const isFree =
      standing.callId === undefined &&
      status === 'up' &&
      this.slots[invoker]!.reservedMb + action.memoryMb <= hardware.memoryMb;
    if (!isFree || this.cluster.queue.nowMs >= endsAtMs || bearOnPlacement(action.wishes)) {
      return void this.byAction.delete(key);
    }
    standing.callId = callId;
    return invoker;
  }

  placed({ action, callId }: SimulatedCall, invoker: number, standsMs = 0): void {
    const key = containerKeyOf(action);
    this.inFlight.set(callId, action);
    this.slots[invoker]!.reserve(action);
    const endsAtMs = this.cluster.queue.nowMs + standsMs;
    if (standsMs > 0) this.byAction.set(key, { invoker, endsAtMs, callId });
    else if (this.byAction.get(key)?.callId !== callId) this.byAction.delete(key);
  }

  /** Returns whether the call has left its container to an answer that has not been withdrawn. */
  completed(callId: string, invoker: number, isOk: boolean): boolean {
    const action = this.inFlight.get(callId);
    if (!action) return false;
    this.inFlight.delete(callId);
    this.slots[invoker]!.release(action);
    const key = containerKeyOf(action);
    const standing = this.byAction.get(key);
    if (standing?.callId !== callId) return false;
    standing.callId = undefined;
    if (!isOk) this.byAction.delete(key);
    return isOk;
  }
}
