import type { Random } from '../random';
import type { PlacementRequest, Policy, Scoring } from './policy';

/** Any usable invoker: what a network achieves before it has learned anything. */
export class UniformRandom implements Policy {
  readonly readsSamples = false;

  constructor(private readonly random: Random) {}

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map(() => this.random.uniform()) };
  }
}
