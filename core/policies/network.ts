import { andThen, type Awaitable } from '../../lib/awaitable';
import { rankTop } from '../../lib/ranking';
import type { Reads } from '../view/reads';
import type { FeatureSet } from './feature-set';
import type { PlacementRequest, Policy, Scoring } from './policy';

/**
 * Scores each row on its own, so the rows of many decisions can share one call. Each row gets one
 * value, or two from a network that can hold: the score, then the wish to wait rather than go there.
 */
export interface Scorer {
  score(features: Float32Array, rows: number): Promise<Float32Array>;
  /** The same without a promise, from a scorer that never has to wait. */
  scoreNow?(features: Float32Array, rows: number): Float32Array;
}

/** FaaSRank's Score-Rank-Select: one shared network scores every candidate. */
export class NetworkPolicy implements Policy {
  readonly reads: Reads;
  readonly maxCandidates: number | undefined;

  constructor(
    private readonly featureSet: FeatureSet,
    private readonly scorer: Scorer,
    readonly holds = false,
  ) {
    this.reads = featureSet.reads;
    this.maxCandidates = featureSet.maxCandidates;
  }

  score(request: PlacementRequest): Awaitable<Scoring> {
    const features = this.featureSet.extract(request);
    const rows = request.candidates.length;
    const scored = this.scorer.scoreNow?.(features, rows) ?? this.scorer.score(features, rows);
    return andThen(scored, (outputs) => {
      const width = outputs.length / rows;
      const scores: number[] = [];
      for (let row = 0; row < rows; row++) scores.push(outputs[row * width]!);
      return this.choose(request, features, scores, outputs);
    });
  }

  /** `outputs` has the network's values, row by row. */
  protected choose(
    { holding }: PlacementRequest,
    features: Float32Array,
    scores: number[],
    outputs: Float32Array,
  ): Scoring {
    const hold =
      this.holds && holding !== undefined && outputs[2 * rankTop(scores, 1)[0]! + 1]! > 0;
    return { scores, features, hold };
  }
}
