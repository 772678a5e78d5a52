import { outlookOn } from './outlook';
import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

export interface EarliestFinishSettings {
  /** Of the delay that the call causes, against its own time. */
  readonly causedWeight: number;
  /** Start-up times added for a cold start, for the containers that it evicts. */
  readonly coldPenalty: number;
}

/** The least estimate of the call's own time plus the delay that it causes. */
export class EarliestFinish implements Policy {
  readonly reads = Reads.Work;

  constructor(private readonly settings: EarliestFinishSettings) {}

  score(request: PlacementRequest): Scoring {
    const { causedWeight, coldPenalty } = this.settings;
    const penaltyMs = coldPenalty * request.demand.startMs.value;
    return {
      scores: request.candidates.map((invoker) => {
        const { ownMs, causedMs, warm } = outlookOn(invoker, request);
        return -(ownMs + causedWeight * causedMs + (warm ? 0 : penaltyMs));
      }),
    };
  }
}
