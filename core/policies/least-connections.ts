import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** The invoker with the fewest calls in flight. Ties go to the lowest id, which keeps it warm. */
export class LeastConnections implements Policy {
  readonly reads = Reads.Slots;

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map((invoker) => -invoker.callsInFlight) };
  }
}

export const leastConnections = defineRule({
  name: 'least-connections',
  create: () => new LeastConnections(),
});
