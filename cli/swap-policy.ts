import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { pollUntil } from '../adapters/pause';
import type { Redis } from '../adapters/redis';
import { readReports, type Aged } from '../adapters/reports';
import { InputError } from '../core/input-error';
import { HEURISTICS } from '../core/policies/heuristics';
import { PROTOCOL_VERSION } from '../core/protocol/controller-messages';
import type { RedisKeys } from '../core/protocol/redis-keys';
import type { AgentReport } from '../core/protocol/reports';
import { MAX_SWAPPED_MODEL_MB, type SwapOrder } from '../core/protocol/swap';
import { BYTES_PER_MB } from '../core/units';
import { mayHold, modelPathOf, POLICY_NAMES, resolvePolicy } from './resolve-policy';
import { withRedis } from './with-redis';

const CONFIRM_TIMEOUT_MS = 20_000;

/** Returns once the active agent has the policy in service, with a line that says so. */
export async function swapPolicy(nameOrPath: string): Promise<string> {
  const policy = await resolvePolicy(nameOrPath);
  const network = policy.model ? await networkOf(policy.name) : null;
  return withRedis(async (redis, keys) => {
    const agent = await activeAgent(redis, keys);
    if (!agent) throw new InputError('no agent is active at this Redis; try `whiskrank doctor`');
    const name = basename(policy.name);
    const replaces = agent.configured;
    // Going back must not pin today's weights past an upgrade or a retraining.
    const isBack =
      name === basename(replaces) &&
      (POLICY_NAMES.includes(name) || (policy.model?.sha256 ?? null) === agent.configuredModel);
    if (!isBack && !policy.model && !HEURISTICS.includes(policy)) {
      throw new InputError('a policy module is code, so it takes WHISKRANK_POLICY and a restart');
    }
    const order: SwapOrder = {
      v: PROTOCOL_VERSION,
      replaces,
      ...(isBack ? { name: replaces, network: null } : { name, network }),
    };
    const id = randomUUID();
    // It may be of another type, if someone has set it by hand.
    await redis.del(keys.swap);
    await redis.hset(keys.swap, { id, order: JSON.stringify(order) });
    const { swap, policy: inService } = await verdictOn(id, redis, keys);
    if (swap!.refusal !== null) {
      throw new InputError(`the agent refused ${name}, and keeps ${inService}: ${swap!.refusal}`);
    }
    return `${name} is in service, in place of ${agent.policy}.`;
  });
}

async function networkOf(name: string): Promise<SwapOrder['network']> {
  const bytes = await readFile(modelPathOf(name)!);
  if (bytes.length > MAX_SWAPPED_MODEL_MB * BYTES_PER_MB) {
    throw new InputError(
      `a model above ${MAX_SWAPPED_MODEL_MB} MB takes WHISKRANK_POLICY and a restart`,
    );
  }
  return { onnxBase64: bytes.toString('base64'), holds: mayHold(name) };
}

async function activeAgent(redis: Redis, keys: RedisKeys): Promise<Aged<AgentReport> | undefined> {
  const [{ agents }, holder] = await Promise.all([readReports(redis, keys), redis.get(keys.lease)]);
  return agents.find(({ id }) => id === holder);
}

async function verdictOn(id: string, redis: Redis, keys: RedisKeys): Promise<AgentReport> {
  const hasSeenIt = (agent?: AgentReport): boolean => agent?.swap?.id === id;
  const agent = await pollUntil(() => activeAgent(redis, keys), hasSeenIt, CONFIRM_TIMEOUT_MS);
  if (hasSeenIt(agent)) return agent!;
  throw new InputError('no agent has confirmed the swap, which stands; try `whiskrank doctor`');
}
