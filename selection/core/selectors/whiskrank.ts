import type { Candidate } from '../candidate';
import { smoothScore } from '../latency-score';
import { latencyShareOf, type SelectionRequest } from '../messages';
import { coldWaitMs, optimisticAccuracyScore, optimisticWarmMs, priorsOf } from './estimates';
import { highest } from './selector';

/**
 * Lets latency break ties between equally accurate variants, even if the caller gives it no weight.
 */
const MIN_LATENCY_SHARE = 1e-9;

/**
 * Maximises the thesis's weighted sum of latency and accuracy scores, with the latency that a call
 * is expected to have now, given the load, the queue and any cold start.
 */
export function selectByExpectedScore(
  candidates: readonly Candidate[],
  request: SelectionRequest,
): Candidate {
  const latencyShare = Math.max(MIN_LATENCY_SHARE, latencyShareOf(request));
  const priors = priorsOf(candidates, request);
  const working = candidates.filter(({ isBackedOff }) => !isBackedOff);
  const rated = (working.length > 0 ? working : candidates).map((candidate) => {
    const accuracy = (1 - latencyShare) * optimisticAccuracyScore(candidate, priors);
    const unloadedMs = optimisticWarmMs(candidate, 0, request, priors);
    const loadMs =
      candidate.load && optimisticWarmMs(candidate, candidate.load, request, priors) - unloadedMs;
    return {
      candidate,
      ifWarm: accuracy + latencyShare * smoothScore(unloadedMs, loadMs),
      now:
        accuracy + latencyShare * smoothScore(unloadedMs, loadMs + coldWaitMs(candidate, priors)),
    };
  });
  // A cold start is never worth it for a single call. So, as in the ski-rental problem, a cold
  // variant that would be best if warm is started once the regret of doing without it has grown to
  // the cost of the start.
  const best = highest(rated, ({ now }) => now);
  const ideal = highest(rated, ({ ifWarm }) => ifWarm);
  if (ideal.candidate.isWarm) return best.candidate;
  ideal.candidate.regret += Math.max(0, ideal.ifWarm - best.now);
  if (ideal.now + ideal.candidate.regret < best.now) return best.candidate;
  ideal.candidate.regret = 0;
  return ideal.candidate;
}
