import type { ClusterEvent, EventOf } from './events';
import { messageOf } from './input-error';
import type { PlacementRequest, Policy, Scoring } from './policies/policy';
import { rankTop } from './ranking';
import type { ClusterView } from './view/cluster-view';

export type DeclineReason = 'no-usable-invoker' | 'bad-scores' | 'policy-error';

export interface PlaceCommand {
  readonly type: 'place';
  readonly arrival: EventOf<'arrived'>;
  /** Invoker ids, best first. */
  readonly ranked: readonly number[];
  readonly request: PlacementRequest;
  readonly scoring: Scoring;
}

/** Tells the controller at once to place the call itself. */
export interface DeclineCommand {
  readonly type: 'decline';
  readonly arrival: EventOf<'arrived'>;
  readonly reason: DeclineReason;
  readonly detail: string;
}

export interface RequestSnapshotCommand {
  readonly type: 'request-snapshot';
  readonly controller: string;
}

export type Command = PlaceCommand | DeclineCommand | RequestSnapshotCommand;

const NO_COMMANDS: readonly Command[] = [];

/**
 * Maps timestamped events to commands: filter, score, select. It does no I/O and reads no clock.
 * The caller awaits each decision before it passes on the next event of the controllers.
 */
export class Scheduler {
  constructor(
    readonly view: ClusterView,
    private readonly policy: Policy,
  ) {}

  /** Takes in an event, but answers no arrival: for those that nobody waits for any more. */
  observe(event: ClusterEvent, nowMs: number): readonly Command[] {
    this.view.apply(event, nowMs);
    return this.repairsAfter(event, nowMs);
  }

  /** The result is a promise only when a network has to be asked. */
  handle(event: ClusterEvent, nowMs: number): readonly Command[] | Promise<readonly Command[]> {
    const isNew = this.view.apply(event, nowMs);
    const repairs = this.repairsAfter(event, nowMs);
    if (event.type !== 'arrived' || !isNew) return repairs;
    const decision = this.decide(event, nowMs);
    return 'then' in decision
      ? decision.then((command) => [command, ...repairs])
      : [decision, ...repairs];
  }

  private repairsAfter(event: ClusterEvent, nowMs: number): readonly Command[] {
    return 'seq' in event && this.view.positions.claimSnapshotRequest(event.controller, nowMs)
      ? [{ type: 'request-snapshot', controller: event.controller }]
      : NO_COMMANDS;
  }

  private decide(arrival: EventOf<'arrived'>, nowMs: number): Command | Promise<Command> {
    const { action } = arrival;
    const { members, usable } = this.view.invokers.groupFor(arrival.controller, action);
    if (usable.length === 0) return decline(arrival, 'no-usable-invoker', 'no invoker is up');
    const profile = this.view.profiles.get(action.name);
    const { demands } = this.view;
    const request = { action, profile, demands, candidates: usable, pool: members, nowMs };
    try {
      const scoring = this.policy.score(request);
      if (!('then' in scoring)) return this.select(arrival, request, scoring);
      return scoring
        .then((resolved) => this.select(arrival, request, resolved))
        .catch((error: unknown) => decline(arrival, 'policy-error', messageOf(error)));
    } catch (error) {
      return decline(arrival, 'policy-error', messageOf(error));
    }
  }

  private select(
    arrival: EventOf<'arrived'>,
    request: PlacementRequest,
    scoring: Scoring,
  ): Command {
    const { candidates, nowMs } = request;
    if (!areUsableScores(scoring.scores, candidates.length)) {
      return decline(arrival, 'bad-scores', 'expected one finite score for each invoker');
    }
    const ranked = rankTop(scoring.scores).map((index) => candidates[index]!.id);
    this.view.countAnswer(arrival, ranked[0]!, nowMs);
    return { type: 'place', arrival, ranked, request, scoring };
  }
}

function decline(arrival: EventOf<'arrived'>, reason: DeclineReason, detail: string): Command {
  return { type: 'decline', arrival, reason, detail };
}

function areUsableScores(scores: ArrayLike<number>, candidates: number): boolean {
  for (let index = 0; index < scores.length; index++) {
    if (!Number.isFinite(scores[index])) return false;
  }
  return scores.length === candidates;
}
