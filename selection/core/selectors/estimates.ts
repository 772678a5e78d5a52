// The latency and accuracy that the `whiskrank` selector expects of a variant. The estimates are
// optimistic where little is known, so that such variants get tried.
import type { Candidate } from '../candidate';
import { predictOptimisticMs, predictMs } from '../delay-model';
import { networkMsOf } from '../figures';
import type { SelectionRequest } from '../messages';

/** The defaults while no variant has been measured. */
const DEFAULT_PRIORS = { runMs: 100, startMs: 1000 };
/**
 * An untried variant is assumed to take this share of the fastest known time. For a tried one, it
 * is the weight, in calls, of an imagined call that took no time.
 */
const OPTIMISTIC_TIME_SHARE = 0.5;
/** The exploration bonus on the accuracy score, which shrinks as a variant's reports add up. */
const EXPLORATION_BONUS = 0.3;
/**
 * An untried variant's estimate grows with its load to this power, so that a burst is spread over
 * the untried variants and does not all go to one.
 */
const UNTRIED_LOAD_POWER = 4;

/** What is assumed of an untried variant, judged from the candidates that have been measured. */
export interface Priors {
  readonly fastestMs: number;
  readonly networkMs: number;
  readonly startMs: number;
  /** Reported confidence for each point of stated accuracy. */
  readonly confidencePerAccuracy: number;
  readonly bestAccuracy: number;
  /**
   * Whether any candidate reports a confidence. If none does, trying one reveals nothing about its
   * accuracy, and there is no bonus.
   */
  readonly reportConfidence: boolean;
}

export function priorsOf(
  candidates: readonly Candidate[],
  { size, client }: SelectionRequest,
): Priors {
  let fastestMs = Infinity;
  let networkMs = Infinity;
  let totalStartMs = 0;
  let started = 0;
  let totalConfidence = 0;
  let totalStated = 0;
  for (const { figures, variant } of candidates) {
    if (figures.warm.calls > 0) fastestMs = Math.min(fastestMs, predictMs(figures.warm, size, 0));
    networkMs = Math.min(networkMs, networkMsOf(figures, client) ?? Infinity);
    if (figures.coldStarts > 0) {
      totalStartMs += figures.startMs;
      started++;
    }
    if (figures.confidences > 0) {
      totalConfidence += figures.meanConfidence;
      totalStated += variant.statedAccuracy;
    }
  }
  const confidencePerAccuracy = totalStated > 0 ? totalConfidence / totalStated : 1;
  let bestAccuracy = 0;
  for (const candidate of candidates) {
    bestAccuracy = Math.max(bestAccuracy, expectedAccuracy(candidate, confidencePerAccuracy));
  }
  return {
    fastestMs: fastestMs === Infinity ? DEFAULT_PRIORS.runMs : fastestMs,
    networkMs: networkMs === Infinity ? 0 : networkMs,
    startMs: started > 0 ? totalStartMs / started : DEFAULT_PRIORS.startMs,
    confidencePerAccuracy,
    bestAccuracy: bestAccuracy || 1,
    reportConfidence: totalStated > 0,
  };
}

/** An optimistic estimate of a warm call's latency. The optimism shrinks as reports add up. */
export function optimisticWarmMs(
  candidate: Candidate,
  load: number,
  request: SelectionRequest,
  priors: Priors,
): number {
  const { figures, freshness } = candidate;
  const networkMs = networkMsOf(figures, request.client) ?? priors.networkMs;
  const { warm } = figures;
  if (warm.calls === 0) {
    return networkMs + OPTIMISTIC_TIME_SHARE * priors.fastestMs * (1 + load) ** UNTRIED_LOAD_POWER;
  }
  const evidence = warm.calls * freshness;
  return (
    networkMs +
    (predictOptimisticMs(warm, request.size, load) * evidence) / (evidence + OPTIMISTIC_TIME_SHARE)
  );
}

/** The extra wait if no warm container is free: for room in the cluster, and for the start. */
export function coldWaitMs({ figures, isWarm, queueMs }: Candidate, priors: Priors): number {
  if (isWarm) return 0;
  return queueMs + (figures.coldStarts > 0 ? figures.startMs : priors.startMs);
}

/** The expected accuracy as a share of the best candidate's, plus an exploration bonus. */
export function optimisticAccuracyScore(candidate: Candidate, priors: Priors): number {
  const { figures, variant, freshness, load } = candidate;
  if (!priors.reportConfidence) return expectedAccuracy(candidate, 1) / priors.bestAccuracy;
  // Calls in flight will soon report, so they leave less to find out.
  const uncertainty = 1 / Math.sqrt(1 + figures.reports * freshness + load);
  let expected = expectedAccuracy(candidate, priors.confidencePerAccuracy);
  // Other variants may have overstated their accuracy, but that must not keep this one from being
  // tried, so its own claim stands until its first call.
  if (figures.reports + load === 0) expected = Math.max(expected, variant.statedAccuracy);
  return expected / priors.bestAccuracy + EXPLORATION_BONUS * uncertainty;
}

/** The stated accuracy counts as one report. */
function expectedAccuracy({ figures, variant }: Candidate, confidencePerAccuracy: number): number {
  const { confidences, meanConfidence } = figures;
  const stated = variant.statedAccuracy * confidencePerAccuracy;
  return (stated + confidences * meanConfidence) / (1 + confidences);
}
