import { mean } from '../../../lib/statistics';
import type { Candidate } from '../candidate';
import { networkMsOf } from '../figures';
import { bucketScore } from '../latency-score';
import { latencyShareOf, type SelectionRequest } from '../messages';
import { highest } from './selector';

/** Chapter 4 of the thesis: the last call's delay and the last ten confidences, and no load. */
export function selectLikeMulambda(
  candidates: readonly Candidate[],
  request: SelectionRequest,
): Candidate {
  const latencyShare = latencyShareOf(request);
  const bestAccuracy = accuracyOf(highest(candidates, accuracyOf)) || 1;
  return highest(candidates, (candidate) => {
    const { figures } = candidate;
    const latencyMs =
      (networkMsOf(figures, request.client) ?? 0) + request.size * figures.lastPerUnitMs;
    const accuracyScore = accuracyOf(candidate) / bestAccuracy;
    return latencyShare * bucketScore(latencyMs) + (1 - latencyShare) * accuracyScore;
  });
}

function accuracyOf({ figures: { recentConfidences }, variant }: Candidate): number {
  return recentConfidences.length > 0 ? mean(recentConfidences) : variant.statedAccuracy;
}
