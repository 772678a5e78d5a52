import type { Random } from '../../lib/random';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** More than any number of calls. */
const WARM_BONUS = 2 ** 24;

/**
 * Hiku (Akbari and Hauswirth, 2025): the fewest calls in flight among the invokers with an idle
 * warm container, or among all if none has one. Ties are broken at random.
 */
export class Hiku implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates }: PlacementRequest): Scoring {
    const scores = new Array<number>(candidates.length);
    let best = 0;
    let ties = 0;
    for (let index = 0; index < candidates.length; index++) {
      const invoker = candidates[index]!;
      const score = (invoker.warmSlots(action) > 0 ? WARM_BONUS : 0) - 2 * invoker.callsInFlight;
      scores[index] = score;
      if (score > scores[best]!) ties = 0;
      if (score >= scores[best]! && (++ties === 1 || this.random.index(ties) === 0)) best = index;
    }
    scores[best]!++;
    return { scores };
  }
}

export const hiku = defineRule({ name: 'hiku', create: (random) => new Hiku(random) });
