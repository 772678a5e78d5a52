import type { FeatureSet } from '../../core/policies/feature-set';
import { NetworkPolicy, type Scorer } from '../../core/policies/network';
import type { PlacementRequest, Scoring } from '../../core/policies/policy';
import type { Random } from '../../lib/random';
import { rankTop } from '../../lib/ranking';
import { logSumExp, softplus, withGumbelNoise } from '../../lib/softmax';

export interface Decision {
  readonly callId: string;
  readonly atMs: number;
  /** Where the call goes, or whether it waits instead of going to the invoker that was drawn. */
  readonly kind: 'place' | 'hold';
  /** A row for each candidate. A decision to hold has that one invoker. */
  readonly features: Float32Array;
  readonly candidates: number;
  /** The index of the candidate that was drawn; or 1 to wait and 0 to go. */
  readonly choice: number;
  readonly logProbability: number;
}

/** Draws its choices from the network's probabilities, and remembers each draw. */
export class ExploringPolicy extends NetworkPolicy {
  constructor(
    network: { featureSet: FeatureSet; scorer: Scorer; holds?: boolean },
    private readonly random: Random,
    private readonly decisions: Decision[],
  ) {
    super(network.featureSet, network.scorer, network.holds);
  }

  protected override choose(
    { callId, holding, nowMs: atMs }: PlacementRequest,
    features: Float32Array,
    scores: number[],
    outputs: Float32Array,
  ): Scoring {
    // The scheduler then selects as it always does.
    const noisy = withGumbelNoise(scores, this.random);
    const choice = rankTop(noisy, 1)[0]!;
    const candidates = scores.length;
    if (holding?.leftMs) {
      const wish = outputs[2 * choice + 1]!;
      const hold = Math.log(this.random.uniform()) < -softplus(-wish);
      const width = features.length / candidates;
      this.decisions.push({
        callId,
        atMs,
        kind: 'hold',
        features: features.slice(choice * width, (choice + 1) * width),
        candidates: 1,
        choice: hold ? 1 : 0,
        logProbability: -softplus(hold ? -wish : wish),
      });
      // An invoker that was drawn and not used teaches little, and would be most of the rows.
      if (hold) return { scores: noisy, hold };
    }
    const logProbability = scores[choice]! - logSumExp(scores);
    const kind = 'place';
    this.decisions.push({ callId, atMs, kind, features, candidates, choice, logProbability });
    return { scores: noisy };
  }
}
