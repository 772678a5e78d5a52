import { basename } from 'node:path';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { packNetwork } from '../../adapters/redis/pack-network';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { withRedis } from '../../adapters/redis/with-redis';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { AgentReport } from '../../core/protocol/reports';
import { orderFor, type SwapOrder } from '../../core/protocol/swap';
import { isBuiltIn } from '../../core/registry/policies';
import { InputError } from '../../lib/input-error';

/** The names of the two policies. */
export interface Swap {
  readonly inService: string;
  readonly replaced: string;
}

/** Returns once the active agent has the policy in service. */
export async function swapPolicy(nameOrPath: string): Promise<Swap> {
  const policy = await resolvePolicy(nameOrPath);
  return swapTo((_, agent) => swapOrderOf(policy, agent));
}

/** Undoes the last swap, whose model file need not exist any more. */
export function swapBack(): Promise<Swap> {
  return swapTo(async (orders, agent) => {
    const order = await orders.previous(agent);
    if (order) return order;
    throw new InputError(`this Redis knows of no policy before ${agent.policy}; name one`);
  });
}

export async function swapOrderOf(
  policy: PolicyDefinition,
  agent: AgentReport,
): Promise<SwapOrder> {
  const name = basename(policy.name);
  const { configured, configuredModel } = agent;
  // An order for the agent's configured policy carries no weights. If it did, they would still be
  // in service after an upgrade or a retraining had replaced the configured file.
  const isConfigured =
    name === basename(configured) &&
    (isBuiltIn(name) || (policy.model?.sha256 ?? null) === configuredModel);
  return isConfigured
    ? orderFor(configured, configured)
    : orderFor(configured, name, await packNetwork(policy));
}

function swapTo(
  choose: (orders: SwapOrders, agent: AgentReport) => Promise<SwapOrder>,
): Promise<Swap> {
  return withRedis(async (redis, keys) => {
    const orders = new SwapOrders(redis, keys);
    const agent = await orders.activeAgent();
    const order = await choose(orders, agent);
    await orders.replace(agent, order);
    return { inService: basename(order.name), replaced: agent.policy };
  });
}
