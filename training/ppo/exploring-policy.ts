import type { FeatureSet } from '../../core/policies/feature-set';
import { NetworkPolicy, type Scorer } from '../../core/policies/network';
import type { PlacementRequest, Scoring } from '../../core/policies/policy';
import type { Random } from '../../lib/random';
import { rankTop } from '../../lib/ranking';
import { logSumExp, softplus, withGumbelNoise } from '../../lib/softmax';

/** One draw from the policy, with all that PPO needs to learn from it. */
export interface SampledDecision {
  readonly callId: string;
  readonly atMs: number;
  /** `place` chooses an invoker. `hold` chooses whether to wait instead of going to any. */
  readonly kind: 'place' | 'hold';
  /** A row for each candidate. For `hold`, the only candidate is the invoker with the best score. */
  readonly features: Float32Array;
  readonly candidates: number;
  /** For `place`, the index of the candidate that was drawn. For `hold`, 1 to wait and 0 to go. */
  readonly choice: number;
  readonly logProbability: number;
}

/** Takes each draw as it is made. */
export interface DecisionRecord {
  push(decision: SampledDecision): void;
  /** A candidate that was not drawn is left out if its chance was below this share of the best's. */
  readonly leastOdds?: number;
}

/** Draws its choices from the network's probabilities, and remembers each draw. */
export class ExploringPolicy extends NetworkPolicy {
  constructor(
    network: { featureSet: FeatureSet; scorer: Scorer; holds?: boolean },
    private readonly random: Random,
    private readonly decisions: DecisionRecord,
  ) {
    super(network.featureSet, network.scorer, network.holds);
  }

  protected override choose(
    { callId, holding, nowMs: atMs }: PlacementRequest,
    features: Float32Array,
    scores: number[],
    outputs: Float32Array,
  ): Scoring {
    // The highest score after Gumbel noise is a draw from the softmax, so the scheduler can pick
    // the highest as it always does.
    const noisy = withGumbelNoise(scores, this.random);
    const choice = rankTop(noisy, 1)[0]!;
    const best = rankTop(scores, 1)[0]!;
    const width = features.length / scores.length;
    if (holding?.leftMs) {
      // As in service, the best invoker's row decides. If the drawn one's did, bad draws would end in
      // waiting and go unpunished, and the network would come to prefer them.
      const holdLogit = outputs[2 * best + 1]!;
      const hold = Math.log(this.random.uniform()) < -softplus(-holdLogit);
      this.decisions.push({
        callId,
        atMs,
        kind: 'hold',
        features: features.slice(best * width, (best + 1) * width),
        candidates: 1,
        choice: hold ? 1 : 0,
        logProbability: -softplus(hold ? -holdLogit : holdLogit),
      });
      // The draw of an invoker has no effect on a call that waits, so it is not recorded.
      if (hold) return { scores: noisy, hold };
    }
    const leastScore = scores[best]! + Math.log(this.decisions.leastOdds ?? 0);
    const rows: number[] = [];
    scores.forEach((score, row) => (row === choice || score >= leastScore) && rows.push(row));
    this.decisions.push({
      callId,
      atMs,
      kind: 'place',
      features: rows.length === scores.length ? features : rowsOf(features, width, rows),
      candidates: rows.length,
      choice: rows.indexOf(choice),
      logProbability: scores[choice]! - logSumExp(rows.map((row) => scores[row]!)),
    });
    return { scores: noisy };
  }
}

function rowsOf(features: Float32Array, width: number, rows: readonly number[]): Float32Array {
  const kept = new Float32Array(rows.length * width);
  rows.forEach((row, at) =>
    kept.set(features.subarray(row * width, (row + 1) * width), at * width),
  );
  return kept;
}
