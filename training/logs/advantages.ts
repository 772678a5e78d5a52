import type { OutcomeRecord } from '../../core/protocol/trajectory-format';
import type { Decision } from '../ppo/exploring-policy';
import { creditsOf, type CreditSettings } from '../rounds/advantages';
import type { LoggedCall } from './segments';

/** FaaSRank's reward alone, the calls in flight. A log has no end, so it is discounted. */
const CREDIT: CreditSettings = { clusterShare: 1, horizon: 1 };

/**
 * A log has no second run of the same arrivals to be compared with. So the baseline is a made-up
 * one, in which each call takes its function's mean time; that takes out the luck of the traffic.
 */
export function loggedAdvantages(
  decisions: readonly Decision[],
  stretch: readonly LoggedCall[],
): Float64Array {
  const totals = new Map<string, { calls: number; fctMs: number }>();
  for (const { outcome } of stretch) {
    const { calls, fctMs } = totals.get(outcome.action) ?? { calls: 0, fctMs: 0 };
    totals.set(outcome.action, { calls: calls + 1, fctMs: fctMs + fctMsOf(outcome) });
  }
  const real = stretch.map(({ outcome }) => ({
    callId: outcome.callId,
    arrivedMs: outcome.placedAtMs - outcome.waitedMs,
    fctMs: fctMsOf(outcome),
    causedDelayMs: 0,
  }));
  const typical = real.map((call, index) => {
    const { calls, fctMs } = totals.get(stretch[index]!.outcome.action)!;
    return { ...call, fctMs: fctMs / calls };
  });
  const runs = [
    { decisions, calls: real },
    { decisions: [], calls: typical },
  ];
  return creditsOf(runs, CREDIT).advantages[0]!;
}

/** On Redis's clock alone, which counts whole milliseconds. */
export function fctMsOf({ waitedMs, placedAtMs, completedAtMs }: OutcomeRecord): number {
  return waitedMs + Math.max(1, completedAtMs - placedAtMs);
}
