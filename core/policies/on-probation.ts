import { andThen, type Awaitable } from '../../lib/awaitable';
import { messageOf } from '../../lib/input-error';
import { areUsableScores } from '../../lib/ranking';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { PolicyWrapper } from './policy-wrapper';

/** A policy that was swapped in. Where it fails, another answers, so no decision is lost. */
export class OnProbation extends PolicyWrapper {
  constructor(
    newcomer: Policy,
    private readonly reserve: Policy,
    private readonly onFailure: (reason: string) => void,
  ) {
    super(newcomer);
  }

  score(request: PlacementRequest): Awaitable<Scoring> {
    const onError = (error: unknown): Awaitable<Scoring> => this.fail(messageOf(error), request);
    try {
      return andThen(
        this.inner.score(request),
        (scoring) => this.checked(scoring, request),
        onError,
      );
    } catch (error) {
      return onError(error);
    }
  }

  private checked(scoring: Scoring, request: PlacementRequest): Awaitable<Scoring> {
    if (areUsableScores(scoring.scores, request.candidates.length)) return scoring;
    return this.fail('its scores for a real call were not finite numbers', request);
  }

  private fail(reason: string, request: PlacementRequest): Awaitable<Scoring> {
    this.onFailure(reason);
    return this.reserve.score(request);
  }
}
