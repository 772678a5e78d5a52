import type { Random } from '../../lib/random';
import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

/** Any usable invoker: what a network achieves before it has learned anything. */
export class UniformRandom implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map(() => this.random.uniform()) };
  }
}
