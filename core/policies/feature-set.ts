import type { Reads } from '../view/reads';
import type { PlacementRequest } from './policy';

/** A network's inputs. A model file names its set, so a set never changes once it is released. */
export interface FeatureSet {
  readonly name: string;
  readonly featureNames: readonly string[];
  readonly reads: Reads;
  /** Set only if the inputs mean the same on a shortlist as on the whole cluster. */
  readonly maxCandidates?: number;
  /** Set if its networks seek only speed, so that an invoker which is as quick is as good. */
  readonly prefersHome?: boolean;
  /** Row-major: one row of `featureNames.length` values for each candidate. */
  extract(request: PlacementRequest): Float32Array;
}
