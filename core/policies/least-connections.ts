import type { PlacementRequest, Policy, Scoring } from './policy';

/** The invoker with the fewest calls in flight. Ties go to the lowest id, which keeps it warm. */
export class LeastConnections implements Policy {
  readonly readsSamples = false;

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map((invoker) => -invoker.callsInFlight) };
  }
}
