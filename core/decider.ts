import type { Decision, DeclineReason } from './commands';
import type { EventOf } from './events';
import { messageOf } from './input-error';
import type { Holding, PlacementRequest, Policy, Scoring } from './policies/policy';
import { Random } from './random';
import { rankTop } from './ranking';
import { shortlist } from './shortlist';
import type { ClusterView } from './view/cluster-view';

export interface DeciderOptions {
  readonly maxRanked?: number;
}

/** Decides one call: filter, score, select. */
export class Decider {
  private readonly random = new Random('shortlist');

  constructor(
    private readonly view: ClusterView,
    private readonly policy: Policy,
    private readonly options: DeciderOptions = {},
  ) {}

  /** The result is a promise only when a network has to be asked. */
  decide(
    arrival: EventOf<'arrived'>,
    nowMs: number,
    holding?: Holding,
  ): Decision | Promise<Decision> {
    const request = this.requestFor(arrival, nowMs, holding);
    if (!request) return decline(arrival, 'no-usable-invoker', 'no invoker is up');
    try {
      const scoring = this.policy.score(request);
      if (!(scoring instanceof Promise)) return this.select(arrival, request, scoring);
      return scoring.then(
        (resolved) => this.select(arrival, request, resolved),
        (error: unknown) => decline(arrival, 'policy-error', messageOf(error)),
      );
    } catch (error) {
      return decline(arrival, 'policy-error', messageOf(error));
    }
  }

  private requestFor(
    { callId, controller, action }: EventOf<'arrived'>,
    nowMs: number,
    holding: Holding | undefined,
  ): PlacementRequest | undefined {
    const { invokers, profiles, demands } = this.view;
    const group = invokers.groupFor(controller, action);
    if (group.usable.length === 0) return undefined;
    const demand = demands.of(action.name);
    const chosen =
      group.usable.length > (this.policy.maxCandidates ?? Infinity)
        ? shortlist(group, action, demand, this.policy.maxCandidates!, this.random)
        : undefined;
    return {
      callId,
      action,
      profile: profiles.get(action.name),
      demand,
      demands,
      candidates: chosen?.candidates ?? group.usable,
      peers: chosen?.peers ?? group.usable,
      usableCount: group.usable.length,
      pool: group.members,
      holding,
      nowMs,
    };
  }

  private select(
    arrival: EventOf<'arrived'>,
    request: PlacementRequest,
    scoring: Scoring,
  ): Decision {
    const { candidates, holding, nowMs } = request;
    if (!areUsableScores(scoring.scores, candidates.length)) {
      return decline(arrival, 'bad-scores', 'expected one finite score for each invoker');
    }
    const ranked = rankTop(scoring.scores, this.options.maxRanked);
    for (let place = 0; place < ranked.length; place++) {
      ranked[place] = candidates[ranked[place]!]!.id;
    }
    if (scoring.hold && holding?.leftMs) return { type: 'hold', arrival, ranked };
    this.view.countAnswer(arrival, ranked[0]!, nowMs);
    return { type: 'place', arrival, ranked, request, scoring };
  }
}

function decline(arrival: EventOf<'arrived'>, reason: DeclineReason, detail: string): Decision {
  return { type: 'decline', arrival, reason, detail };
}

function areUsableScores(scores: ArrayLike<number>, candidates: number): boolean {
  for (let index = 0; index < scores.length; index++) {
    if (!Number.isFinite(scores[index])) return false;
  }
  return scores.length === candidates;
}
