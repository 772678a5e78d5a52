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

/** The one interface of heuristics and networks. An instance serves one cluster or episode. */
export interface Policy {
  /** If false, the simulator skips the collectors and the work inferred from their samples. */
  readonly readsSamples: boolean;
  /** True if it reads samples but none of the inferred work, which the agent then saves. */
  readonly ignoresWork?: boolean;
  score(request: PlacementRequest): Scoring | Promise<Scoring>;
}

export interface PolicyDefinition {
  readonly name: string;
  /** For a network: its file's hash and the name of its inputs. */
  readonly model?: { readonly sha256: string; readonly featureSet: string };
  create(random: Random): Policy;
}
