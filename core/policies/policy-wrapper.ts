import type { Awaitable } from '../../lib/awaitable';
import type { Reads } from '../view/reads';
import type { PlacementRequest, Planner, Policy, ReleaseOrder, Scoring } from './policy';

/** A policy that changes another's scoring, and is like it in all else. */
export abstract class PolicyWrapper implements Policy {
  readonly reads: Reads;
  readonly holds: boolean | undefined;
  readonly answersStand: boolean | undefined;
  readonly releaseOrder: ReleaseOrder | undefined;
  readonly planner: Planner | undefined;
  readonly maxCandidates: number | undefined;
  readonly observer: Policy['observer'];

  constructor(protected readonly inner: Policy) {
    this.reads = inner.reads;
    this.holds = inner.holds;
    this.answersStand = inner.answersStand;
    this.releaseOrder = inner.releaseOrder;
    this.planner = inner.planner;
    this.maxCandidates = inner.maxCandidates;
    this.observer = inner.observer;
  }

  abstract score(request: PlacementRequest): Awaitable<Scoring>;
}
