import type { CallResult } from '../core/episodes/call-result';
import type { ClusterUsage } from '../core/episodes/environment';
import type { PlacementRequest, Policy, Scoring } from '../core/policies/policy';
import type { ResultSink } from './traffic/traffic';

/** Where an episode has stopped. */
export interface EpisodeStep {
  /**
   * The call that is to be decided, valid until the next step. Undefined once the episode is over.
   */
  readonly request: PlacementRequest | undefined;
  /** The calls that have been acknowledged since the step before. */
  readonly results: readonly CallResult[];
  /** Only once the episode is over. */
  readonly usage?: ClusterUsage;
}

/**
 * An episode whose caller is the policy. Simulated time stands still at each decision until it is
 * made.
 */
export class SteppedEpisode {
  private results: CallResult[] = [];
  private waiter!: { resolve: (step: EpisodeStep) => void; reject: (error: unknown) => void };
  private answer: ((scoring: Scoring) => void) | undefined = undefined;

  /** `traits` say what the caller reads of the view, and whether it may hold calls. */
  constructor(private readonly traits: Omit<Policy, 'score'>) {}

  /** Runs to the first decision. `play` runs the whole episode under the policy that it is given. */
  begin(play: (policy: Policy, sink: ResultSink) => Promise<ClusterUsage>): Promise<EpisodeStep> {
    const score = (request: PlacementRequest): Promise<Scoring> =>
      new Promise((resolve) => {
        this.answer = resolve;
        this.stopAt(request);
      });
    const step = this.nextStop();
    play({ ...this.traits, score }, (result) => this.results.push(result)).then(
      (usage) => this.stopAt(undefined, usage),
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

  private stopAt(request: PlacementRequest | undefined, usage?: ClusterUsage): void {
    this.waiter.resolve({ request, results: this.results, usage });
    this.results = [];
  }
}
