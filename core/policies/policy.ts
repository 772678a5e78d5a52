import type { Action } from '../protocol/controller-messages';
import type { Random } from '../random';
import type { FunctionDemands } from '../view/function-demands';
import type { FunctionProfile } from '../view/function-profiles';
import type { InvokerState } from '../view/invoker-view';

export interface PlacementRequest {
  readonly action: Action;
  readonly profile: Readonly<FunctionProfile> | undefined;
  readonly demands: FunctionDemands;
  /** The invokers to score, in order of id. Never empty. */
  readonly candidates: readonly InvokerState[];
  /** The action's whole pool, unusable invokers included. */
  readonly pool: readonly InvokerState[];
  readonly nowMs: number;
}

export interface Scoring {
  /** One for each candidate. The highest wins, and the lowest id among equals. */
  readonly scores: ArrayLike<number>;
  /** What a network saw, a row for each candidate. It goes to the trajectory log. */
  readonly features?: Float32Array;
}

/**
 * How much of the view a policy reads. Each level includes those before it, and what lies beyond
 * is neither simulated nor inferred, which saves most of the time.
 */
export enum Reads {
  /** Calls in flight, memory and containers. */
  Slots,
  Profiles,
  Samples,
  /** Each call's progress, each function's demands and each invoker's pace. */
  Work,
}

/** The one interface of heuristics and networks. An instance serves one cluster or episode. */
export interface Policy {
  readonly reads: Reads;
  score(request: PlacementRequest): Scoring | Promise<Scoring>;
}

export interface PolicyDefinition {
  readonly name: string;
  /** For a network: its file's hash and the name of its inputs. */
  readonly model?: { readonly sha256: string; readonly featureSet: string };
  create(random: Random): Policy;
}
