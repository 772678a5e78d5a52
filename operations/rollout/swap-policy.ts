import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { InputError } from '../../lib/input-error';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { AgentReport } from '../../core/protocol/reports';
import { MAX_SWAPPED_MODEL_MB, orderFor, type SwapOrder } from '../../core/protocol/swap';
import { BYTES_PER_MB } from '../../lib/units';
import {
  isBuiltIn,
  mayHold,
  modelPathOf,
  resolvePolicy,
} from '../../adapters/policies/resolve-policy';
import { withRedis } from '../../adapters/redis/with-redis';

/** Returns once the active agent has the policy in service, with a line that says so. */
export async function swapPolicy(nameOrPath: string): Promise<string> {
  const policy = await resolvePolicy(nameOrPath);
  return swapTo((_, agent) => orderOf(policy, agent));
}

/** Undoes the last swap, whose model file need not exist any more. */
export function swapBack(): Promise<string> {
  return swapTo(async (orders, agent) => {
    const order = await orders.previous(agent);
    if (order) return order;
    throw new InputError(`this Redis knows of no policy before ${agent.policy}; name one`);
  });
}

export async function orderOf(policy: PolicyDefinition, agent: AgentReport): Promise<SwapOrder> {
  const name = basename(policy.name);
  const { configured, configuredModel } = agent;
  // Going back must not pin today's weights past an upgrade or a retraining.
  const isBack =
    name === basename(configured) &&
    (isBuiltIn(name) || (policy.model?.sha256 ?? null) === configuredModel);
  return isBack
    ? orderFor(configured, configured)
    : orderFor(configured, name, await packed(policy));
}

/** A network as an order carries it; null for a heuristic. */
export async function packed(policy: PolicyDefinition): Promise<SwapOrder['network']> {
  if (!policy.model && isBuiltIn(policy.name)) return null;
  if (!policy.model) {
    throw new InputError('a policy module is code, so it takes WHISKRANK_POLICY and a restart');
  }
  const bytes = await readFile(modelPathOf(policy.name)!);
  if (bytes.length > MAX_SWAPPED_MODEL_MB * BYTES_PER_MB) {
    throw new InputError(
      `a model above ${MAX_SWAPPED_MODEL_MB} MB takes WHISKRANK_POLICY and a restart`,
    );
  }
  return { onnxBase64: bytes.toString('base64'), holds: mayHold(policy.name) };
}

function swapTo(
  choose: (orders: SwapOrders, agent: AgentReport) => Promise<SwapOrder>,
): Promise<string> {
  return withRedis(async (redis, keys) => {
    const orders = new SwapOrders(redis, keys);
    const agent = await orders.activeAgent();
    const order = await choose(orders, agent);
    await orders.replace(agent, order);
    return `${basename(order.name)} is in service, in place of ${agent.policy}.`;
  });
}
