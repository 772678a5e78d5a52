import type { Action } from './controller-messages';

/** Why a pool gave up a container. */
export type Loss = 'evicted' | 'expired' | 'destroyed';

/**
 * How an invoker is to treat one idle container. Terms go by its age, which is the time since its last
 * call was dispatched. So they hold from one call to the next, and the invoker never has to ask.
 */
export interface KeepTerms {
  /**
   * The points of a line, by ascending age. It is level beyond both ends. When room is needed, the
   * container that costs most to keep goes first, and the oldest among equals.
   */
  readonly agesMs: readonly number[];
  readonly costs: readonly number[];
  /** The age at which it is removed. */
  readonly lifetimeMs: number;
  /** It is added to the age, for a container whose own last use was not its action's last call. */
  readonly shiftMs: number;
}

export interface Preparation {
  /** It is run as far as `/init`. For a stem cell, only the runtime is started. */
  readonly action: Action;
  readonly terms: KeepTerms;
  /** It may evict only containers that cost more than this. */
  readonly displacesAbove: number;
  /** Nothing is done if the invoker has this many already, so a repeated command is harmless. */
  readonly copies: number;
}

/** From the agent to one invoker, which drops any that its pool does not bear out. */
export type PoolCommand =
  | { readonly type: 'keep'; readonly container: number; readonly terms: KeepTerms }
  | { readonly type: 'release'; readonly container: number }
  | { readonly type: 'resume'; readonly container: number }
  | ({ readonly type: 'prepare' } & Preparation);

export interface ListedContainer {
  readonly container: number;
  readonly action: Action;
  readonly terms?: KeepTerms;
}

export type PoolChange =
  /** A call has started cold, in a new container or in one that was not yet ready. */
  | ({ readonly is: 'started'; readonly callId: string } & ListedContainer)
  | ({ readonly is: 'preparing' } & ListedContainer)
  | { readonly is: 'ready'; readonly container: number }
  | { readonly is: 'gone'; readonly container: number; readonly loss: Loss }
  /** Only `poolMb` has changed. */
  | { readonly is: 'resized' }
  /** The whole pool of an invoker that has just come up. */
  | { readonly is: 'listed'; readonly containers: readonly ListedContainer[] };

/** From an invoker, for each container that comes or goes. Warm calls need no report. */
export interface PoolReport {
  readonly type: 'pool';
  readonly invoker: number;
  /** Its memory, less that of the stem cells which OpenWhisk itself keeps. */
  readonly poolMb: number;
  readonly change: PoolChange;
}

const STEM_CELL_NAME = 'whisk.system/stem-cell';

/** Stands for the containers of one size that run a runtime and have no action yet. */
export function stemCellOf(memoryMb: number): Action {
  return {
    name: `${STEM_CELL_NAME}-${memoryMb}`,
    revision: '',
    caller: 'whisk.system',
    memoryMb,
    timeoutMs: 1,
    maxConcurrent: 1,
    blackbox: false,
  };
}

export function isStemCell({ name }: Action): boolean {
  return name.startsWith(STEM_CELL_NAME);
}

/** Terms whose cost does not change with age. */
export function levelTerms(cost: number, lifetimeMs: number): KeepTerms {
  return { agesMs: [0], costs: [cost], lifetimeMs, shiftMs: 0 };
}
