import { QOS_FACTORS } from '../../protocol/wishes';
import { Reads, type PlacementRequest, type Policy, type Scoring } from '../../policies/policy';
import { energyJoulesOn, prospectOn, timeLeftMs } from '../../policies/prospect';
import type { AutoscaledSettings } from './settings';
import { weightedCosts } from './weighted-cost';

/**
 * HeROfake's equation 9: a replica that meets the deadline, then the longest queue, then the least
 * energy. While every replica is full, calls wait, and go earliest deadline first.
 */
export class HerofakeScheduler implements Policy {
  readonly reads = Reads.Work;
  readonly holds = true;
  readonly releasesByDeadline = true;

  constructor(private readonly settings: AutoscaledSettings) {}

  score(request: PlacementRequest): Scoring {
    const { candidates, demand, nowMs } = request;
    const { settings } = this;
    const prospects = candidates.map((invoker) => prospectOn(invoker, request));
    const statedMs = timeLeftMs(request);
    // Without any deadline, nothing would stop every call from joining one queue.
    const leftMs = statedMs < Infinity ? statedMs : QOS_FACTORS.low * demand.worstRunMs;
    const queuesMs = candidates.map(
      (invoker) => invoker.forecastAt(nowMs).totalMs + invoker.backlog.workMs,
    );
    const costs = weightedCosts([
      [settings['place-penalty'], prospects.map(({ ownMs }) => (ownMs > leftMs ? 1 : 0))],
      [settings['place-energy'], candidates.map((invoker) => energyJoulesOn(invoker, demand))],
      [settings['place-consolidation'], queuesMs.map((queueMs) => -queueMs)],
    ]);
    return {
      scores: costs.map((cost) => -cost),
      hold: prospects.every(({ mustQueue }) => mustQueue),
    };
  }
}
