import type { Random } from '../../lib/random';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** Any usable invoker: what a network achieves before it has learned anything. */
export class UniformRandom implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map(() => this.random.uniform()) };
  }
}

export const uniformRandom = defineRule({
  name: 'random',
  create: (random) => new UniformRandom(random),
});
