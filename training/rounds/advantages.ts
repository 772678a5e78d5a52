import { meanFctMs, type CallResult } from '../../core/episodes/call-result';
import { mean, variance } from '../../lib/statistics';
import type { Decision } from '../ppo/exploring-policy';
import { CallsInFlight } from './calls-in-flight';

export interface CreditSettings {
  /**
   * 0 charges a decision with its own call's time and the delay that this call causes, which has
   * little noise but misses what an eviction costs later. 1 charges it with all calls in flight
   * from then on, which misses nothing and is mostly noise.
   */
  readonly clusterShare: number;
  /** The discount's time constant for that second cost: in mean completion times, or in calls. */
  readonly horizon: number;
}

export interface Rollout {
  readonly decisions: readonly Pick<Decision, 'callId' | 'atMs'>[];
  readonly calls: readonly Pick<CallResult, 'callId' | 'arrivedMs' | 'fctMs' | 'causedDelayMs'>[];
}

/** Of one run: what a decision's call cost, what came after it, and the calls then in flight. */
export type Ledger = (
  decision: Rollout['decisions'][number],
) => Record<'own' | 'later' | 'backlog', number>;

export interface Credits {
  /** For each run, one for each decision. Their variance is 1. */
  readonly advantages: Float64Array[];
  /** The share of the costs' variance that the baselines took out. */
  readonly explainedVariance: number;
}

/**
 * The advantage of each decision of several runs of one workload: how much less it cost than the
 * same call, and the same stretch of time, cost in the others. A single run has only its own mean.
 */
export function creditsOf(
  runs: readonly Rollout[],
  { clusterShare, horizon }: CreditSettings,
  ledgers: readonly Ledger[] = timeLedgers(runs, horizon),
): Credits {
  const costs: number[] = [];
  const excesses: number[] = [];
  const backlogs: number[] = [];
  runs.forEach(({ decisions }, own) => {
    for (const decision of decisions) {
      let excess = 0;
      let backlog = 0;
      for (let run = 0; run < runs.length; run++) {
        const entry = ledgers[run]!(decision);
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
  // A run that was already behind the others costs more whatever it decides.
  const errors = residuals(excesses, runs.length > 1 ? backlogs : []);
  // Not their variance: the backlogs are not centred, so neither are the errors.
  const meanSquare = mean(errors.map((error) => error * error));
  const all = errors.map((error) => -error / (Math.sqrt(meanSquare) || 1));
  let next = 0;
  return {
    advantages: runs.map(({ decisions }) => all.subarray(next, (next += decisions.length))),
    explainedVariance: 1 - meanSquare / (variance(costs) || 1),
  };
}

function timeLedgers(runs: readonly Rollout[], horizon: number): Ledger[] {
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

/** What is left of `values` after their mean and their least-squares fit to `predictors`, if any. */
function residuals(values: readonly number[], predictors: readonly number[]): Float64Array {
  const centre = mean(values);
  let products = 0;
  let squares = 0;
  predictors.forEach((predictor, index) => {
    products += predictor * (values[index]! - centre);
    squares += predictor * predictor;
  });
  const slope = products / (squares || 1);
  return new Float64Array(values).map((value, i) => value - centre - slope * (predictors[i] ?? 0));
}
