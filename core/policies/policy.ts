import type { Awaitable } from '../../lib/awaitable';
import type { Random } from '../../lib/random';
import type { ProbeOrder } from '../openwhisk/stock-hash';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import type { FunctionDemand, FunctionDemands } from '../view/function-demands';
import type { FunctionProfile } from '../view/function-profiles';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-state';
import type { Reads } from '../view/reads';
import type { ViewObserver } from '../view/view-observer';

/** The state of a call that may wait in the plugin, and of the others that do. */
export interface Holding {
  readonly heldMs: number;
  /** How much longer it may wait. At 0 it must go. */
  readonly leftMs: number;
  /** The held calls of its function, of which it is the oldest; of shorter ones; and of all. */
  readonly ownCalls: number;
  readonly shorterCalls: number;
  readonly allCalls: number;
}

export interface PlacementRequest {
  readonly callId: string;
  readonly action: Action;
  readonly profile: Readonly<FunctionProfile> | undefined;
  readonly demand: FunctionDemand;
  readonly demands: FunctionDemands;
  /** The invokers to score, in order of id. Never empty. */
  readonly candidates: readonly InvokerState[];
  /** The usable invokers, or a fair sample of them if the candidates are a shortlist. */
  readonly peers: readonly InvokerState[];
  readonly usableCount: number;
  /** The action's whole pool, unusable invokers included. */
  readonly pool: readonly InvokerState[];
  readonly probeOrder: ProbeOrder<InvokerState>;
  /** Only for a policy that holds, and a call that its plugin can hold. */
  readonly holding: Holding | undefined;
  readonly nowMs: number;
}

export interface Scoring {
  /** One for each candidate. The highest wins, and the lowest id among equals. */
  readonly scores: ArrayLike<number>;
  /** What a network saw, a row for each candidate. It goes to the trajectory log. */
  readonly features?: Float32Array;
  /** Keep the call waiting, if `holding` allows. It is asked about again as containers free. */
  readonly hold?: boolean;
  /** The candidate that goes first whatever its score. */
  readonly first?: number;
  /** `first` was preferred as the action's usual place. */
  readonly isUsualPlace?: boolean;
  /** The chance with which `first` was drawn, and the share of the choices that is explored. */
  readonly draw?: { readonly probability: number; readonly share: number };
}

export function waits({ hold }: Scoring, { holding }: PlacementRequest): boolean {
  return !!hold && !!holding?.leftMs;
}

/** The oldest call of one queue of held calls. */
export interface QueueHead {
  readonly action: Action;
  readonly demand: FunctionDemand;
  /** Its function's longest run time, as estimated when it arrived. */
  readonly worstRunMs: number;
  readonly arrivedMs: number;
  readonly releaseByMs: number;
}

/** The order in which held calls are offered a place. */
export interface ReleaseOrder {
  /** Calls that could share a container wait in one queue only if they also agree in this. */
  classOf(action: Action): string;
  /** The queue with the lowest goes first. */
  priorityOf(head: QueueHead): number;
  /** The longest hold that the call can afford, where the policy does not see to that itself. */
  holdLimitMsOf?(action: Action, demand: FunctionDemand): number;
  /**
   * Whether the order outranks warm containers: the first queues are then asked before those that
   * have one, and a function whose first queue waits is not asked about its others.
   */
  readonly isStrict: boolean;
}

/** Makes a plan, between decisions, of which invokers each function may use. */
export interface Planner {
  /** The plan's filter. It leaves at least one of the group's usable invokers. */
  narrow(group: InvokerGroup, action: Action, nowMs: number, view: ClusterView): InvokerGroup;
  /** About once a second, between decisions. `heldCalls` is by action name. */
  revise?(view: ClusterView, heldCalls: ReadonlyMap<string, number>, nowMs: number): void;
}

/** The one interface of heuristics and networks. An instance serves one cluster or episode. */
export interface Policy {
  readonly reads: Reads;
  readonly holds?: boolean;
  /** It would choose a warm container again, so the plugin may do that for it for a moment. */
  readonly answersStand?: boolean;
  /** By default the shortest run goes first. */
  readonly releaseOrder?: ReleaseOrder;
  readonly planner?: Planner;
  /** With more usable invokers than this, it scores a shortlist. */
  readonly maxCandidates?: number;
  /** Hears of every call while the policy is in service, whoever places it. */
  readonly observer?: Pick<ViewObserver, 'onArrived' | 'onSettled'>;
  score(request: PlacementRequest): Awaitable<Scoring>;
}

export interface PolicyDefinition {
  readonly name: string;
  /** For a network: its file's hash and the name of its inputs. */
  readonly model?: { readonly sha256: string; readonly featureSet: string };
  /** Whether it is a network with an output for holding, used or not. */
  readonly canHold?: boolean;
  /** The simulator guards a network as the agent would, unless this is set. */
  readonly isUnguarded?: boolean;
  create(random: Random): Policy;
}
