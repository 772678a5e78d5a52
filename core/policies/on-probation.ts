import { messageOf } from '../../lib/input-error';
import { areUsableScores } from '../../lib/ranking';
import type { PlacementRequest, Planner, Policy, Reads, Scoring } from './policy';

/** A policy that was swapped in. Where it fails, another answers, so no decision is lost. */
export class OnProbation implements Policy {
  readonly reads: Reads;
  readonly holds: boolean | undefined;
  readonly releasesByDeadline: boolean | undefined;
  readonly planner: Planner | undefined;
  readonly maxCandidates: number | undefined;

  constructor(
    private readonly newcomer: Policy,
    private readonly reserve: Policy,
    private readonly onFailure: (reason: string) => void,
  ) {
    this.reads = newcomer.reads;
    this.holds = newcomer.holds;
    this.releasesByDeadline = newcomer.releasesByDeadline;
    this.planner = newcomer.planner;
    this.maxCandidates = newcomer.maxCandidates;
  }

  score(request: PlacementRequest): Scoring | Promise<Scoring> {
    try {
      const scoring = this.newcomer.score(request);
      if (!(scoring instanceof Promise)) return this.checked(scoring, request);
      return scoring.then(
        (resolved) => this.checked(resolved, request),
        (error: unknown) => this.fail(messageOf(error), request),
      );
    } catch (error) {
      return this.fail(messageOf(error), request);
    }
  }

  private checked(scoring: Scoring, request: PlacementRequest): Scoring | Promise<Scoring> {
    if (areUsableScores(scoring.scores, request.candidates.length)) return scoring;
    return this.fail('its scores for a real call were not finite numbers', request);
  }

  private fail(reason: string, request: PlacementRequest): Scoring | Promise<Scoring> {
    this.onFailure(reason);
    return this.reserve.score(request);
  }
}
