import type { FeatureSet } from '../features/feature-set';
import type { PlacementRequest, Policy, Reads, Scoring } from './policy';

/** Scores each row on its own, so the rows of many decisions can share one call. */
export interface Scorer {
  score(features: Float32Array, rows: number): Promise<Float32Array>;
}

/** FaaSRank's Score-Rank-Select: one shared network scores every candidate. */
export class NetworkPolicy implements Policy {
  constructor(
    private readonly featureSet: FeatureSet,
    private readonly scorer: Scorer,
  ) {}

  get reads(): Reads {
    return this.featureSet.reads;
  }

  async score(request: PlacementRequest): Promise<Required<Scoring>> {
    const features = this.featureSet.extract(request);
    return { scores: await this.scorer.score(features, request.candidates.length), features };
  }
}
