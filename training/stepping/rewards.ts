import type { CallResult } from '../../core/episodes/call-result';
import { WHISKRANK_PRESET } from '../presets';

/** The share of each reward that is for the time of the calls in flight. */
const CLUSTER_SHARES = { paper: 1, whiskrank: WHISKRANK_PRESET.cost.clusterShare };

export type RewardName = keyof typeof CLUSTER_SHARES;

export const REWARD_NAMES = Object.keys(CLUSTER_SHARES) as RewardName[];

/**
 * One episode's rewards. FaaSRank's is minus the call-seconds in flight since the last decision. Ours
 * blends that with what each call that has ended took, and cost the calls beside it.
 */
export class Rewards {
  /** These two are of the calls in flight. */
  private readonly arrivalsMs = new Map<string, number>();
  private sumOfArrivalsMs = 0;
  /** The time in flight that they have been charged for. */
  private chargedMs = 0;

  constructor(private readonly name: RewardName) {}

  noteArrival(callId: string, nowMs: number): void {
    this.arrivalsMs.set(callId, nowMs);
    this.sumOfArrivalsMs += nowMs;
  }

  /** The reward since the last one. A call that has ended is charged the rest of its `fctMs`. */
  take(ended: readonly CallResult[], nowMs: number): number {
    let [clusterMs, ownMs] = [-this.chargedMs, 0];
    for (const { callId, fctMs, causedDelayMs } of ended) {
      this.sumOfArrivalsMs -= this.arrivalsMs.get(callId)!;
      this.arrivalsMs.delete(callId);
      clusterMs += fctMs;
      ownMs += fctMs + causedDelayMs;
    }
    this.chargedMs = this.arrivalsMs.size * nowMs - this.sumOfArrivalsMs;
    const share = CLUSTER_SHARES[this.name];
    return -(share * (clusterMs + this.chargedMs) + (1 - share) * ownMs) / 1000;
  }
}
