import type { KeeperModule } from '../adapters/modules/keeper-contract';
import { keeperOfModule } from '../adapters/modules/keeper-module';
import type { PolicyModule } from '../adapters/modules/policy-contract';
import { policyOfModule } from '../adapters/modules/policy-module';
import {
  resolveKeeper,
  resolvePolicy,
  resolveScheduler,
} from '../adapters/policies/resolve-policy';
import type { KeeperDefinition } from '../core/containers/keeper';
import type { SchedulerDefinition } from '../core/episodes/environment';
import { STOCK } from '../core/registry/openwhisk-schedulers';
import { InputError } from '../lib/input-error';

/** Anything that `evaluate --policy` takes, or a policy and a keeper under a name of your own. */
export type Entrant =
  | string
  | {
      readonly name: string;
      readonly policy: string | PolicyModule;
      readonly keeper?: string | KeeperModule;
    };

export async function schedulerOf(entrant: Entrant): Promise<SchedulerDefinition> {
  if (typeof entrant === 'string') return resolveScheduler(entrant);
  const { name, policy, keeper } = Object(entrant) as Exclude<Entrant, string>;
  if (typeof name !== 'string' || policy === undefined) {
    throw new InputError("expected a policy's name, or { name, policy }");
  }
  const definition =
    typeof policy === 'string'
      ? await resolvePolicy(policy)
      : policyOfModule(policy, { path: name, pairs: [] });
  return { ...definition, name, keeper: await keeperOf(keeper, name) };
}

/** A keeper that is an object has no name, and so takes `name`. */
export async function keeperOf(
  keeper: string | KeeperModule = STOCK,
  name = 'own',
): Promise<KeeperDefinition | undefined> {
  if (typeof keeper === 'string') return resolveKeeper(keeper);
  return keeperOfModule(keeper, { path: name, pairs: [] });
}
