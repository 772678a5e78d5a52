import type { Random } from '../random';
import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

/**
 * Hiku (Akbari and Hauswirth, 2025): the fewest calls in flight among the invokers with an idle
 * warm container, or among all if none has one. Ties are broken at random.
 */
export class Hiku implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates }: PlacementRequest): Scoring {
    return {
      scores: candidates.map((invoker) => {
        const fewness = 1 / (1 + invoker.callsInFlight + this.random.uniform());
        return (invoker.warmSlots(action) > 0 ? 1 : 0) + fewness;
      }),
    };
  }
}
