import type { KeeperDefinition } from '../core/containers/keeper';
import type { SchedulerDefinition } from '../core/episodes/environment';
import { keptNameOf } from '../core/registry/keepers';
import { openWhiskSchedulerNamed, STOCK } from '../core/registry/openwhisk-schedulers';

/**
 * Gives each keeper to each policy that has none. With several, an entrant is named `POLICY+KEEPER`, or `POLICY` alone
 * under `stock`, which is undefined. OpenWhisk's own schedulers have no plugin, and so can have no keeper.
 */
export function withKeepers(
  policies: readonly SchedulerDefinition[],
  wanted: readonly (KeeperDefinition | undefined)[],
): SchedulerDefinition[] {
  const keepers = [...new Map(wanted.map((one) => [one?.name, one])).values()];
  const entrants = policies.flatMap((policy) => {
    if (openWhiskSchedulerNamed(policy.name) || ('keeper' in policy && policy.keeper))
      return [policy];
    return keepers.map((keeper) => {
      const name =
        keeper && keepers.length > 1 ? keptNameOf(policy.name, keeper.name) : policy.name;
      return keeper ? { ...policy, name, keeper } : policy;
    });
  });
  // Under a keeper `hashing` no longer stands for stock, which the verdict is against.
  const lacksStock = keepers.every(Boolean) && policies.some(({ name }) => name === 'hashing');
  return lacksStock ? [openWhiskSchedulerNamed(STOCK)!, ...entrants] : entrants;
}
