// What a keeper module sees and gives. Users compile against these types, so a field may be added
// but never changed; docs/modules.md is their manual.
import type { Action, ContainerFacts, Demand, Settings } from './policy-contract';

export interface KeptAction extends Action {
  /** Equal for the calls that can share a container: one caller's, of one version of the action. */
  readonly key: string;
}

export interface Container extends ContainerFacts {
  readonly action: KeptAction;
  readonly invoker: number;
}

type Pair = readonly [number, number];

/** How an invoker treats an idle container. Ages count from `lastUsedMs`. */
export interface Terms {
  /**
   * When room is needed, the container that costs most goes first. This is one cost for all ages, or
   * the `[ageMs, cost]` points of a line.
   */
  readonly cost: number | readonly Pair[];
  /** The age at which it is removed. It may be infinite. */
  readonly lifetimeMs: number;
  /** The `[fromMs, toMs]` spans of age in which it is not paused. */
  readonly runningMs?: readonly Pair[];
}

export interface PreparationOptions {
  /** It may evict the idle containers that cost more than this. By default it evicts none. */
  readonly displacesAbove?: number;
  /** The ids of the invokers that may take it. By default any may that has a core to spare. */
  readonly invokers?: readonly number[];
  /** Starts only the action's runtime, which any action of that runtime and size can then take. */
  readonly asStemCell?: boolean;
}

/** The containers of the invokers that follow the keeper. An invoker drops an order that is stale. */
export interface Pools {
  readonly keep: (container: Container, terms: Terms) => void;
  readonly release: (container: Container) => void;
  /** Starts one more container where room is cheapest, and returns whether any invoker had room. */
  readonly prepare: (action: KeptAction, terms: Terms, options?: PreparationOptions) => boolean;
  /** Busy or idle, the last used first. */
  readonly containersOf: (action: KeptAction) => Container[];
  readonly demandOf: (action: Pick<Action, 'name'>) => Demand;
}

export interface Keeper {
  readonly onArrived?: (action: KeptAction, nowMs: number) => void;
  /** A call has left the container idle, or its invoker has listed it. It needs terms. */
  readonly onIdle?: (container: Container, nowMs: number) => void;
  readonly onGone?: (
    container: Container,
    loss: 'evicted' | 'expired' | 'destroyed',
    nowMs: number,
  ) => void;
  /** About once a second. */
  readonly onTimer?: (nowMs: number) => void;
}

export interface KeeperTools<Own = Settings> {
  readonly pools: Pools;
  readonly settings: Own;
}

export type CreateKeeper<Own = Settings> = (tools: KeeperTools<Own>) => Keeper;

/** A keeper module's exports. */
export interface KeeperModule {
  readonly version: 1;
  readonly settings?: Settings;
  /** Whether its stem cells take the place of those in OpenWhisk's manifest. */
  readonly makesStemCells?: boolean;
  createKeeper(tools: KeeperTools): Keeper;
}
