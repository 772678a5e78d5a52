import { estimateWithBacklog } from '../../policies/backlog-estimate';
import type { PlacementRequest, Policy, Scoring } from '../../policies/policy';
import { QOS_FACTORS } from '../../protocol/wishes';
import { Reads } from '../../view/reads';
import { EARLIEST_DEADLINE_FIRST } from '../deadlines';
import { timeLeftMs, energyJoulesOn } from '../estimates';
import type { AutoscaledSettings } from './settings';
import { weightedCosts } from './weighted-cost';

/**
 * HeROfake's equation 9: a replica that meets the deadline, then the longest queue, then the least
 * energy. While every replica is full, calls wait, and go earliest deadline first.
 */
export class HerofakeScheduler implements Policy {
  readonly reads = Reads.Work;
  readonly holds = true;
  readonly releaseOrder = EARLIEST_DEADLINE_FIRST;

  constructor(private readonly settings: AutoscaledSettings) {}

  score(request: PlacementRequest): Scoring {
    const { candidates, demand } = request;
    const { settings } = this;
    const estimates = candidates.map((invoker) => estimateWithBacklog(invoker, request));
    const statedMs = timeLeftMs(request);
    // Without any deadline, nothing would stop every call from joining one queue.
    const leftMs = statedMs < Infinity ? statedMs : QOS_FACTORS.low * demand.worstRunMs;
    // HeROsim's term is 1 over the number of tasks in the queue, where equation 8 sums their times.
    const emptiness = candidates.map(({ callsInFlight }) => 1 / Math.max(1, callsInFlight - 1));
    const costs = weightedCosts([
      [settings['place-penalty'], estimates.map(({ ownMs }) => (ownMs > leftMs ? 1 : 0))],
      [settings['place-energy'], candidates.map((invoker) => energyJoulesOn(invoker, demand))],
      [settings['place-consolidation'], emptiness],
    ]);
    return {
      scores: costs.map((cost) => -cost),
      hold: estimates.every(({ mustQueue }) => mustQueue),
    };
  }
}
