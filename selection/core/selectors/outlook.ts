import type { Candidate } from '../candidate';
import { predictAtBestMs, predictMs } from '../delay-model';
import { networkMsOf } from '../figures';
import type { Ask } from '../messages';

/** With nothing known of any variant. */
const GUESS = { runMs: 100, startMs: 1000 };
/** How much quicker a variant is hoped to be than one call, or the best of the others, showed. */
const HOPED_TIME_SHARE = 0.5;
/** How much more confident it is hoped to be than one call showed, as a share of the best. */
const HOPED_CONFIDENCE_SHARE = 0.3;
/** Hope is for one call at a time: a burst is spread over the variants that are not yet known. */
const UNKNOWN_LOAD_POWER = 4;

/** What the variants that are known suggest of those that are not. */
export interface Peers {
  readonly fastestMs: number;
  readonly networkMs: number;
  readonly startMs: number;
  /** Reported confidence for each point of stated accuracy. */
  readonly confidencePerAccuracy: number;
  readonly bestAccuracy: number;
  /** Until one does, trying a variant shows nothing of its accuracy. */
  readonly reportConfidence: boolean;
}

export function peersOf(candidates: readonly Candidate[], { size, client }: Ask): Peers {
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
    fastestMs: fastestMs === Infinity ? GUESS.runMs : fastestMs,
    networkMs: networkMs === Infinity ? 0 : networkMs,
    startMs: started > 0 ? totalStartMs / started : GUESS.startMs,
    confidencePerAccuracy,
    bestAccuracy: bestAccuracy || 1,
    reportConfidence: totalStated > 0,
  };
}

/** With a container ready, and with the benefit of the doubt. */
export function hopedWarmMs(candidate: Candidate, load: number, ask: Ask, peers: Peers): number {
  const { figures, freshness } = candidate;
  const networkMs = networkMsOf(figures, ask.client) ?? peers.networkMs;
  const { warm } = figures;
  if (warm.calls === 0) {
    return networkMs + HOPED_TIME_SHARE * peers.fastestMs * (1 + load) ** UNKNOWN_LOAD_POWER;
  }
  const evidence = warm.calls * freshness;
  return (
    networkMs + (predictAtBestMs(warm, ask.size, load) * evidence) / (evidence + HOPED_TIME_SHARE)
  );
}

/** What a call without a container ready waits on top. */
export function coldWaitMs({ figures, isWarm, queueMs }: Candidate, peers: Peers): number {
  if (isWarm) return 0;
  return queueMs + (figures.coldStarts > 0 ? figures.startMs : peers.startMs);
}

/** As a share of the best candidate's, with the benefit of the doubt. */
export function hopedAccuracyScore(candidate: Candidate, peers: Peers): number {
  const { figures, variant, freshness, load } = candidate;
  if (!peers.reportConfidence) return expectedAccuracy(candidate, 1) / peers.bestAccuracy;
  // Calls in flight will soon report, so they leave less to find out.
  const doubt = 1 / Math.sqrt(1 + figures.reports * freshness + load);
  let expected = expectedAccuracy(candidate, peers.confidencePerAccuracy);
  // Others may have overstated theirs, but this one is taken at its word until it has been tried.
  if (figures.reports + load === 0) expected = Math.max(expected, variant.statedAccuracy);
  return expected / peers.bestAccuracy + HOPED_CONFIDENCE_SHARE * doubt;
}

/** The stated accuracy counts as one report. */
function expectedAccuracy({ figures, variant }: Candidate, confidencePerAccuracy: number): number {
  const { confidences, meanConfidence } = figures;
  const stated = variant.statedAccuracy * confidencePerAccuracy;
  return (stated + confidences * meanConfidence) / (1 + confidences);
}
