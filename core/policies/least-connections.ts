import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

/** The invoker with the fewest calls in flight. Ties go to the lowest id, which keeps it warm. */
export class LeastConnections implements Policy {
  readonly reads = Reads.Slots;

  score({ candidates }: PlacementRequest): Scoring {
    return { scores: candidates.map((invoker) => -invoker.callsInFlight) };
  }
}
