import { meanFctMs, type CallResult } from '../../core/call-result';
import { mean } from '../../core/statistics';

export interface CreditSettings {
  /**
   * 0 charges a decision with its own call's time and the delay that this call causes, which has
   * little noise but misses what an eviction costs later. 1 charges it with all calls in flight
   * from then on, which misses nothing and is mostly noise.
   */
  readonly clusterShare: number;
  /** The discount's time constant for that second cost, in mean completion times. */
  readonly horizon: number;
}

/**
 * The advantage of each decision of several runs of one workload: how much less it cost than the
 * same call's decision in the others, in units of the mean completion time.
 * A run has one decision for each call, in order of arrival.
 */
export function creditsOf(
  runs: readonly (readonly CallResult[])[],
  { clusterShare, horizon }: CreditSettings,
): Float64Array[] {
  const unitMs = mean(runs.map(meanFctMs));
  const costs = runs.map((unordered) => {
    const calls = unordered.toSorted((a, b) => a.arrivedMs - b.arrivedMs);
    const clusterMs = discountedCallMs(calls, horizon * unitMs);
    return Float64Array.from(calls, ({ fctMs, causedDelayMs }, index) => {
      return (1 - clusterShare) * (fctMs + causedDelayMs) + clusterShare * clusterMs[index]!;
    });
  });
  const totals = costs[0]!.map((_, index) => costs.reduce((total, run) => total + run[index]!, 0));
  return costs.map((run) =>
    run.map((cost, index) => {
      const baseline = (totals[index]! - cost) / (runs.length - 1);
      return (baseline - cost) / unitMs;
    }),
  );
}

/** For each call's arrival, the integral from then on of the calls in flight, discounted. */
export function discountedCallMs(calls: readonly CallResult[], horizonMs: number): Float64Array {
  const endsMs = Float64Array.from(calls, ({ arrivedMs, fctMs }) => arrivedMs + fctMs).sort();
  const integrals = new Float64Array(calls.length);
  let cursorMs = endsMs.at(-1) ?? 0;
  let inFlight = 0;
  let integral = 0;
  const rewindTo = (atMs: number): void => {
    const discount = Math.exp((atMs - cursorMs) / horizonMs);
    integral = integral * discount + inFlight * horizonMs * (1 - discount);
    cursorMs = atMs;
  };
  for (let index = calls.length - 1, end = endsMs.length - 1; index >= 0; index--) {
    const { arrivedMs } = calls[index]!;
    for (; end >= 0 && endsMs[end]! > arrivedMs; end--, inFlight++) rewindTo(endsMs[end]!);
    rewindTo(arrivedMs);
    integrals[index] = integral;
    inFlight--;
  }
  return integrals;
}
