import type { z } from 'zod';
import type { PlacementRequest } from '../policies/policy';
import type { InvokerView } from '../view/invoker-view';
import type { ViewObserver } from '../view/view-observer';
import type { Pools } from './pools';

/**
 * Decides which containers are kept, released and prepared. It hears what the view learns and gives
 * its orders through `Pools`, off the path of any call. An instance serves one cluster or episode.
 */
export interface Keeper extends Omit<ViewObserver, 'onAdmitting' | 'onLearning'> {
  /** Asked before a call that could be held is placed on that invoker. True holds it after all. */
  holdsInstead?(request: PlacementRequest, invokerId: number): boolean;
  /** How many of a leaving invoker's actions it has yet to warm elsewhere, once it has counted. */
  actionsLeftOn?(invoker: InvokerView): number | undefined;
}

export interface KeeperDefinition {
  readonly name: string;
  /** Whether its stem cells take the place of those in OpenWhisk's manifest. */
  readonly makesStemCells?: boolean;
  create(pools: Pools): Keeper;
}

/** Each has a line in `core/registry/keepers.ts`. */
export interface KeeperRule<Settings = unknown> extends Omit<KeeperDefinition, 'create'> {
  /** Reads the `:NAME=VALUE` pairs after its name. Without it, it takes none. */
  readonly settings?: z.ZodType<Settings>;
  create(pools: Pools, settings: Settings): Keeper;
}

/** Infers the type of a keeper's settings from their schema. */
export function defineKeeper<Settings>(rule: KeeperRule<Settings>): KeeperRule {
  return rule;
}
