import type { Action } from './controller-messages';

/** What the agent tells the invokers' plugins; see docs/formats.md. */

/** For how long the keeper's key lives. The active agent writes it every second. */
export const KEEPER_LEASE_MS = 3000;

/** The value of that key. While it is there, the invokers take commands. */
export interface KeeperLease {
  readonly name: string;
  /** Whether its stem cells take the place of those in OpenWhisk's manifest. */
  readonly makesStemCells: boolean;
}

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
  /** The spans of age in which it is kept running, and resumed if it is paused. */
  readonly runningMs?: readonly (readonly [from: number, to: number])[];
  /** It is added to the age, for a container whose own last use was not its action's last call. */
  readonly shiftMs: number;
}

export const PREPARATION_REASONS = [
  'appointment',
  'next-step',
  'new-version',
  'new-invoker',
  'drain',
  'held-calls',
  'stem-cell',
  /** A published keeper's. */
  'rule',
] as const;

export type PreparationReason = (typeof PREPARATION_REASONS)[number];

export interface Preparation {
  /** It is run as far as `/init`. For a stem cell, only the runtime is started. */
  readonly action: Action;
  readonly reason: PreparationReason;
  readonly terms: KeepTerms;
  /** It may evict only containers that cost more than this. */
  readonly displacesAbove: number;
  /** Whether it takes a stem cell, if there is one, as a call would. */
  readonly takesStemCell: boolean;
  /** Nothing is done if the invoker has this many already, so a repeated command is harmless. */
  readonly copies: number;
  /** One that has had a call of the action. Only it can say how the container is to be started. */
  readonly controller: string;
}

/** From the agent to one invoker, which drops any that its pool does not bear out. */
export type PoolCommand =
  | { readonly type: 'keep'; readonly container: number; readonly terms: KeepTerms }
  | { readonly type: 'release'; readonly container: number }
  | ({ readonly type: 'prepare' } & Preparation)
  | { readonly type: 'list' };

const STEM_CELL_NAME = 'whisk.system/stem-cell:';

/** Stands for the containers that run a runtime and have no action yet. No action's name has a colon. */
export function stemCellOf({ memoryMb, kind }: Pick<Action, 'memoryMb' | 'kind'>): Action {
  return {
    name: `${STEM_CELL_NAME}${memoryMb}`,
    revision: kind ?? '',
    caller: 'whisk.system',
    memoryMb,
    timeoutMs: 1,
    maxConcurrent: 1,
    blackbox: false,
    kind,
  };
}

export function isStemCell({ name }: Pick<Action, 'name'>): boolean {
  return name.startsWith(STEM_CELL_NAME);
}

/** Terms whose cost does not change with age. */
export function levelTerms(cost: number, lifetimeMs: number): KeepTerms {
  return { agesMs: [0], costs: [cost], lifetimeMs, shiftMs: 0 };
}
