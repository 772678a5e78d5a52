import type { Random } from '../../lib/random';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** OpenWhisk's own rule: the first probed invoker with a free slot, else any at random. */
export class Hashing implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates, pool, probeOrder }: PlacementRequest): Scoring {
    const ranks = probeOrder.ranksFor(action);
    let position = 0;
    return {
      scores: candidates.map((invoker) => {
        // Both lists are in order of id.
        while (pool[position]!.id < invoker.id) position++;
        return invoker.hasRoomFor(action) ? pool.length - ranks[position]! : -this.random.uniform();
      }),
    };
  }
}

export const hashing = defineRule({ name: 'hashing', create: (random) => new Hashing(random) });
