import { HoldQuota } from '../../../core/scheduling/hold-quota';
import { removeAt } from '../../../lib/arrays';
import type { SimulatedCall } from '../../traffic/simulated-call';

/** The calls in the plugin, by id: those that await their first answer, and those that are held. */
export class UnplacedCalls {
  /** Nearly every call is answered at once, and a short list is much quicker for that than a map. */
  private readonly asked: SimulatedCall[] = [];
  private readonly held = new Map<string, SimulatedCall>();
  private readonly quota: HoldQuota;

  constructor(maxHeld: number) {
    this.quota = new HoldQuota(maxHeld);
  }

  get isEmpty(): boolean {
    return this.asked.length === 0 && this.held.size === 0;
  }

  canHold({ action }: SimulatedCall): boolean {
    return this.quota.hasRoomFor(action.caller);
  }

  add(call: SimulatedCall): void {
    this.asked.push(call);
  }

  hold(callId: string): void {
    const call = this.take(callId);
    this.held.set(callId, call);
    this.quota.take(call.action.caller);
  }

  take(callId: string): SimulatedCall {
    for (let index = 0; index < this.asked.length; index++) {
      const call = this.asked[index]!;
      if (call.callId !== callId) continue;
      removeAt(this.asked, index);
      return call;
    }
    const call = this.held.get(callId);
    if (!call)
      throw new Error(`the scheduler answered for the call ${callId}, which is not waiting`);
    this.held.delete(callId);
    this.quota.giveBack(call.action.caller);
    return call;
  }
}
