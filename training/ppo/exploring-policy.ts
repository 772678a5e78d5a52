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

/** Draws its choices from the network's probabilities, and remembers each draw. */
export class ExploringPolicy extends NetworkPolicy {
  constructor(
    network: { featureSet: FeatureSet; scorer: Scorer; holds?: boolean },
    private readonly random: Random,
    private readonly decisions: SampledDecision[],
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
    const candidates = scores.length;
    if (holding?.leftMs) {
      // As in service, the best invoker's row decides. If the drawn one's did, bad draws would end in
      // waiting and go unpunished, and the network would come to prefer them.
      const best = rankTop(scores, 1)[0]!;
      const holdLogit = outputs[2 * best + 1]!;
      const hold = Math.log(this.random.uniform()) < -softplus(-holdLogit);
      const width = features.length / candidates;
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
    const logProbability = scores[choice]! - logSumExp(scores);
    const kind = 'place';
    this.decisions.push({ callId, atMs, kind, features, candidates, choice, logProbability });
    return { scores: noisy };
  }
}
