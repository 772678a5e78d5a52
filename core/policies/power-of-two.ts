import type { Random } from '../../lib/random';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** Draws two invokers, and takes the one with fewer calls in flight. */
export class PowerOfTwo implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ candidates }: PlacementRequest): Scoring {
    const count = candidates.length;
    const first = this.random.index(count);
    const second = (first + 1 + this.random.index(count - 1)) % count;
    const scores = new Array<number>(count).fill(0);
    scores[second] = 1 / (1.5 + candidates[second]!.callsInFlight);
    scores[first] = 1 / (1 + candidates[first]!.callsInFlight);
    return { scores };
  }
}

export const powerOfTwo = defineRule({
  name: 'power-of-two',
  create: (random) => new PowerOfTwo(random),
});
