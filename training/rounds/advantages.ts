import { meanFctMs, type CallResult } from '../../core/episodes/call-result';
import { mean, variance } from '../../lib/statistics';
import type { SampledDecision } from '../ppo/exploring-policy';
import { CallsInFlight } from './calls-in-flight';

export interface CostSettings {
  /**
   * How two costs of a decision are blended. At 0 it is charged with its own call's time and the
   * delay that this call causes, which has little noise but misses what an eviction costs later. At
   * 1 it is charged with all calls in flight from then on, which misses nothing but is noisy.
   */
  readonly clusterShare: number;
  /**
   * The time constant with which the second cost is discounted. It is in mean completion times, or
   * in calls if there is an objective.
   */
  readonly horizon: number;
}

export interface Rollout {
  readonly decisions: readonly Pick<SampledDecision, 'callId' | 'atMs'>[];
  readonly calls: readonly Pick<CallResult, 'callId' | 'arrivedMs' | 'fctMs' | 'causedDelayMs'>[];
}

/**
 * Looks a decision up in one run: what its own call cost there, the discounted cost of all that
 * came later, and how many calls were in flight at its time.
 */
export type CostLookup = (
  decision: Rollout['decisions'][number],
) => Record<'own' | 'later' | 'backlog', number>;

export interface Advantages {
  /** A list for each run, with an entry for each decision. Their mean square is 1. */
  readonly advantages: Float64Array[];
  /** The share of the costs' variance that the baselines took out. */
  readonly explainedVariance: number;
}

/**
 * The advantage of each decision of several runs of one workload: how much less it cost than the
 * same call, and the same stretch of time, cost in the others. A single run has only its own mean.
 */
export function advantagesOf(
  runs: readonly Rollout[],
  { clusterShare, horizon }: CostSettings,
  lookups: readonly CostLookup[] = timeCosts(runs, horizon),
): Advantages {
  const costs: number[] = [];
  const excesses: number[] = [];
  const backlogs: number[] = [];
  runs.forEach(({ decisions }, own) => {
    for (const decision of decisions) {
      let excess = 0;
      let backlog = 0;
      for (let run = 0; run < runs.length; run++) {
        const entry = lookups[run]!(decision);
        const cost = (1 - clusterShare) * entry.own + clusterShare * entry.later;
        const weight = run === own ? 1 : -1 / (runs.length - 1);
        if (run === own) costs.push(cost);
        excess += weight * cost;
        backlog += weight * entry.backlog;
      }
      excesses.push(excess);
      backlogs.push(backlog);
    }
  });
  // A run that is already behind the others costs more whatever it decides, so the part of the
  // excess that its backlog explains is taken out.
  const errors = residuals(excesses, runs.length > 1 ? backlogs : []);
  // This is not their variance, because the backlogs are not centred and so neither are the errors.
  const meanSquare = mean(errors.map((error) => error * error));
  const all = errors.map((error) => -error / (Math.sqrt(meanSquare) || 1));
  let next = 0;
  return {
    advantages: runs.map(({ decisions }) => all.subarray(next, (next += decisions.length))),
    explainedVariance: 1 - meanSquare / (variance(costs) || 1),
  };
}

function timeCosts(runs: readonly Rollout[], horizon: number): CostLookup[] {
  const horizonMs = horizon * mean(runs.map(({ calls }) => meanFctMs(calls)));
  return runs.map(({ calls }) => {
    const inFlight = new CallsInFlight(calls, horizonMs);
    const costsMs = new Map(calls.map((call) => [call.callId, call.fctMs + call.causedDelayMs]));
    return ({ callId, atMs }) => {
      const { count, discountedMs } = inFlight.from(atMs);
      return { own: costsMs.get(callId)!, later: discountedMs, backlog: count };
    };
  });
}

/** Subtracts from `values` their mean, and their least-squares fit to any `predictors`. */
function residuals(values: readonly number[], predictors: readonly number[]): Float64Array {
  const centre = mean(values);
  let products = 0;
  let squares = 0;
  predictors.forEach((predictor, index) => {
    products += predictor * (values[index]! - centre);
    squares += predictor * predictor;
  });
  const coefficient = products / (squares || 1);
  return new Float64Array(values).map(
    (value, i) => value - centre - coefficient * (predictors[i] ?? 0),
  );
}
