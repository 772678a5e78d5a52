import type { CallResult } from '../core/episodes/call-result';
import type { PlacementRequest, Policy, Scoring } from '../core/policies/policy';
import { Episode, type EpisodeOptions } from './episode';

/** Where an episode has stopped. */
export interface EpisodeStep {
  /**
   * The call that is to be decided, valid until the next step. Undefined once the episode is over.
   */
  readonly request: PlacementRequest | undefined;
  /** The calls that have been acknowledged since the step before. */
  readonly results: readonly CallResult[];
}

/**
 * An episode whose caller is the policy. Simulated time stands still at each decision until it is
 * made.
 */
export class SteppedEpisode {
  private readonly episode: Episode;
  private results: CallResult[] = [];
  private waiter!: { resolve: (step: EpisodeStep) => void; reject: (error: unknown) => void };
  private answer: ((scoring: Scoring) => void) | undefined = undefined;
  private hasBegun = false;

  /** `traits` say what the caller reads of the view, and whether it may hold calls. */
  constructor(
    options: Omit<EpisodeOptions, 'policy' | 'scheduler'>,
    traits: Omit<Policy, 'score'>,
  ) {
    const score = (request: PlacementRequest): Promise<Scoring> =>
      new Promise((resolve) => {
        this.answer = resolve;
        this.stopAt(request);
      });
    this.episode = new Episode({ ...options, policy: { ...traits, score } });
  }

  /** Runs to the first decision. */
  begin(): Promise<EpisodeStep> {
    if (this.hasBegun) throw new Error('this episode has already begun');
    this.hasBegun = true;
    const step = this.nextStop();
    this.episode
      .stream((result) => this.results.push(result))
      .then(
        () => this.stopAt(undefined),
        (error: unknown) => this.waiter.reject(error),
      );
    return step;
  }

  /** Makes the open decision, and runs to the next. */
  step(scoring: Scoring): Promise<EpisodeStep> {
    const { answer } = this;
    if (!answer) throw new Error('this episode has no open decision');
    this.answer = undefined;
    answer(scoring);
    return this.nextStop();
  }

  private nextStop(): Promise<EpisodeStep> {
    return new Promise((resolve, reject) => (this.waiter = { resolve, reject }));
  }

  private stopAt(request: PlacementRequest | undefined): void {
    this.waiter.resolve({ request, results: this.results });
    this.results = [];
  }
}
