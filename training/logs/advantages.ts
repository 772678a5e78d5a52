import type { OutcomeRecord } from '../../core/protocol/trajectory-format';
import type { SampledDecision } from '../ppo/exploring-policy';
import { advantagesOf, type CostSettings } from '../rounds/advantages';
import type { LoggedCall } from './segments';

/** The cost is FaaSRank's alone, the calls in flight. A log has no end, so it is discounted. */
const COST: CostSettings = { clusterShare: 1, horizon: 1 };

/**
 * A log has no second run of the same arrivals to be compared with. So the baseline is a made-up
 * one, in which each call takes its function's mean time; that takes out the luck of the traffic.
 */
export function loggedAdvantages(
  decisions: readonly SampledDecision[],
  segment: readonly LoggedCall[],
): Float64Array {
  const totals = new Map<string, { calls: number; fctMs: number }>();
  for (const { outcome } of segment) {
    const { calls, fctMs } = totals.get(outcome.action) ?? { calls: 0, fctMs: 0 };
    totals.set(outcome.action, { calls: calls + 1, fctMs: fctMs + fctMsOf(outcome) });
  }
  const real = segment.map(({ outcome }) => ({
    callId: outcome.callId,
    arrivedMs: outcome.placedAtMs - outcome.waitedMs,
    fctMs: fctMsOf(outcome),
    causedDelayMs: 0,
  }));
  const typical = real.map((call, index) => {
    const { calls, fctMs } = totals.get(segment[index]!.outcome.action)!;
    return { ...call, fctMs: fctMs / calls };
  });
  const runs = [
    { decisions, calls: real },
    { decisions: [], calls: typical },
  ];
  return advantagesOf(runs, COST).advantages[0]!;
}

/** The completion time by Redis's clock. That counts whole milliseconds, hence the least of 1. */
export function fctMsOf({ waitedMs, placedAtMs, completedAtMs }: OutcomeRecord): number {
  return waitedMs + Math.max(1, completedAtMs - placedAtMs);
}
