import { andThen, type Awaitable } from '../../lib/awaitable';
import { having } from '../../lib/hooks';
import { messageOf } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { areUsableScores, rankTop } from '../../lib/ranking';
import {
  waits,
  type Holding,
  type PlacementRequest,
  type Policy,
  type Scoring,
} from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { EventOf } from '../protocol/events';
import type { ClusterView } from '../view/cluster-view';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-state';
import type { Answer, DeclineReason, InvokerSnapshot } from './commands';
import type { Extension } from './extension';
import type { Guard } from './guard';
import { preferred } from './preferences';
import { shortlist } from './shortlist';
import { StandingAnswers } from './standing-answers';
import { withoutVainHold } from './vain-holds';

export interface DeciderOptions {
  readonly maxRanked?: number;
  readonly guard?: Guard;
  readonly explains?: boolean;
  /** For how long an answer may stand. Without it, none does. */
  readonly standingMs?: number;
}

/** Decides one call: filter, score, select. */
export class Decider {
  private readonly filters: readonly Required<Pick<Extension, 'narrow'>>[];
  private readonly holders: readonly Required<Pick<Extension, 'holdsInstead'>>[];
  private readonly random = new Random('shortlist');
  private readonly standing = new StandingAnswers();

  constructor(
    private readonly view: ClusterView,
    private readonly policy: Policy,
    private readonly extensions: readonly Extension[],
    private readonly options: DeciderOptions = {},
  ) {
    this.filters = having(extensions, 'narrow');
    this.holders = having(extensions, 'holdsInstead');
  }

  decide(arrival: EventOf<'arrived'>, nowMs: number, holding?: Holding): Awaitable<Answer> {
    if (this.guardFor(arrival)?.isBannedFor(arrival.action.caller, nowMs)) {
      return decline(arrival, 'guard', "the policy's choices were far worse than OpenWhisk's");
    }
    const permitted = this.view.invokers.groupFor(arrival.controller, arrival.action);
    if (permitted.usable.length === 0) {
      return decline(
        arrival,
        'no-usable-invoker',
        'no invoker that it may use is up and large enough',
      );
    }
    try {
      const whole = this.requestFor(arrival, permitted, nowMs, holding);
      // Under a plan, a call waits for the containers that the plan gives it.
      const request = this.policy.planner ? whole : withoutVainHold(whole);
      return andThen(
        this.policy.score(request),
        (scoring) => this.select(arrival, request, scoring, whole),
        (error: unknown) => decline(arrival, 'policy-error', messageOf(error)),
      );
    } catch (error) {
      return decline(arrival, 'policy-error', messageOf(error));
    }
  }

  /** A shadow decision places no call, so it needs no guard. */
  private guardFor({ shadow }: EventOf<'arrived'>): Guard | undefined {
    return shadow ? undefined : this.options.guard;
  }

  private requestFor(
    arrival: EventOf<'arrived'>,
    permitted: InvokerGroup,
    nowMs: number,
    holding: Holding | undefined,
  ): PlacementRequest {
    const { callId, action } = arrival;
    const { profiles, demands } = this.view;
    const planned = this.policy.planner?.narrow(permitted, action, nowMs, this.view) ?? permitted;
    let group = preferred(planned, action);
    for (const filter of this.filters) group = filter.narrow(group, arrival, nowMs);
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
      probeOrder: group.probeOrder,
      holding,
      nowMs,
    };
  }

  /** `whole` keeps a hold that is in vain, since a keeper may have a new container on its way. */
  private select(
    arrival: EventOf<'arrived'>,
    request: PlacementRequest,
    scoring: Scoring,
    whole: PlacementRequest,
  ): Answer {
    const { action, candidates, nowMs } = request;
    const { scores } = scoring;
    if (!areUsableScores(scores, candidates.length)) {
      return decline(arrival, 'bad-scores', 'expected one finite score for each invoker');
    }
    const { maxRanked, explains } = this.options;
    const top = rankTop(scores, maxRanked);
    const best = scoring.first === undefined ? top : withFirst(scoring.first, top);
    const ranked = best.map((index) => candidates[index]!.id);
    if (waits(scoring, request)) return { type: 'hold', arrival, ranked };
    for (const holder of whole.holding?.leftMs ? this.holders : []) {
      if (holder.holdsInstead(whole, ranked[0]!)) return { type: 'hold', arrival, ranked };
    }
    const snapshots = explains
      ? best.map((index) => snapshotOf(candidates[index]!, action, scores[index]!))
      : undefined;
    this.guardFor(arrival)?.judge(
      request,
      // Stock is held to the action's preferences too, since the policy had to follow them.
      preferred(this.view.invokers.groupFor(arrival.controller, action), action),
      candidates[best[0]!]!,
      this.extensions,
    );
    const standsMs = this.standsMsOf(arrival, request, candidates[best[0]!]!);
    if (!arrival.shadow) this.view.countAnswer(arrival, ranked[0]!, nowMs);
    return { type: 'place', arrival, ranked, standsMs, request, scoring, snapshots };
  }

  private standsMsOf(
    { controller, action, shadow }: EventOf<'arrived'>,
    request: PlacementRequest,
    chosen: InvokerState,
  ): number | undefined {
    const { standingMs } = this.options;
    if (!standingMs || shadow || !this.policy.answersStand) return undefined;
    const stands =
      this.standing.mayStand(request, controller, chosen) &&
      !this.extensions.some((extension) => extension.decidesEachCall?.(action));
    return stands ? standingMs : undefined;
  }
}

function withFirst(first: number, ranking: readonly number[]): number[] {
  return [first, ...ranking.filter((index) => index !== first)].slice(0, ranking.length);
}

function decline(arrival: EventOf<'arrived'>, reason: DeclineReason, detail: string): Answer {
  return { type: 'decline', arrival, reason, detail };
}

function snapshotOf(invoker: InvokerState, action: Action, score: number): InvokerSnapshot {
  const { callsInFlight, unreservedMb } = invoker;
  return { score, warmSlots: invoker.warmSlots(action), callsInFlight, unreservedMb };
}
