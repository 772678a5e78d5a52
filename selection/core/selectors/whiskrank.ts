import type { Candidate } from '../candidate';
import { smoothScore } from '../latency-score';
import { latencyShareOf, type Ask } from '../messages';
import { coldWaitMs, hopedAccuracyScore, hopedWarmMs, peersOf } from './outlook';
import { highest } from './selector';

/** Among variants that are as accurate, even a caller who does not care gets the idle one. */
const MIN_LATENCY_SHARE = 1e-9;

/** The thesis's weighted sum, over what a call would meet now: load, queue and cold start. */
export function selectByOutlook(candidates: readonly Candidate[], ask: Ask): Candidate {
  const latencyShare = Math.max(MIN_LATENCY_SHARE, latencyShareOf(ask));
  const peers = peersOf(candidates, ask);
  const working = candidates.filter(({ isBackedOff }) => !isBackedOff);
  const rated = (working.length > 0 ? working : candidates).map((candidate) => {
    const accuracy = (1 - latencyShare) * hopedAccuracyScore(candidate, peers);
    const aloneMs = hopedWarmMs(candidate, 0, ask, peers);
    const loadMs = candidate.load && hopedWarmMs(candidate, candidate.load, ask, peers) - aloneMs;
    return {
      candidate,
      ifWarm: accuracy + latencyShare * smoothScore(aloneMs, loadMs),
      now: accuracy + latencyShare * smoothScore(aloneMs, loadMs + coldWaitMs(candidate, peers)),
    };
  });
  // A cold start never pays for one call. It is made once going without has cost as much.
  const best = highest(rated, ({ now }) => now);
  const ideal = highest(rated, ({ ifWarm }) => ifWarm);
  if (ideal.candidate.isWarm) return best.candidate;
  ideal.candidate.forgoneScore += Math.max(0, ideal.ifWarm - best.now);
  if (ideal.now + ideal.candidate.forgoneScore < best.now) return best.candidate;
  ideal.candidate.forgoneScore = 0;
  return ideal.candidate;
}
