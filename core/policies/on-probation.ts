import { messageOf } from '../input-error';
import { areUsableScores } from '../ranking';
import type { PlacementRequest, Policy, Reads, Scoring } from './policy';

/** A newly swapped-in policy. Where it fails, the one before it answers, so no decision is lost. */
export class OnProbation implements Policy {
  readonly reads: Reads;
  readonly holds: boolean | undefined;
  readonly maxCandidates: number | undefined;

  constructor(
    private readonly newcomer: Policy,
    private readonly predecessor: Policy,
    private readonly onFailure: (reason: string) => void,
  ) {
    this.reads = newcomer.reads;
    this.holds = newcomer.holds;
    this.maxCandidates = newcomer.maxCandidates;
  }

  async score(request: PlacementRequest): Promise<Scoring> {
    try {
      const scoring = await this.newcomer.score(request);
      if (areUsableScores(scoring.scores, request.candidates.length)) return scoring;
      this.onFailure('its scores for a real call were not finite numbers');
    } catch (error) {
      this.onFailure(messageOf(error));
    }
    return this.predecessor.score(request);
  }
}
