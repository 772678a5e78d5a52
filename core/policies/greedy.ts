import type { Random } from '../../lib/random';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** Packs calls onto the lowest id with a free slot. When none has one, any at random. */
export class Greedy implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates }: PlacementRequest): Scoring {
    return {
      scores: candidates.map((invoker) =>
        invoker.hasRoomFor(action) ? 1 : -this.random.uniform(),
      ),
    };
  }
}

export const greedy = defineRule({ name: 'greedy', create: (random) => new Greedy(random) });
