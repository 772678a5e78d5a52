import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import type { AgentReport } from '../../core/protocol/reports';
import { orderFor, swapOrderSchema, type SwapOrder } from '../../core/protocol/swap';
import { orderUnder } from '../../core/registry/stored-swaps';
import { pollUntil } from '../process/pause';
import { replaceKey, unlessWrongType, type Redis } from './redis';
import { readReports } from './reports';

const CONFIRM_TIMEOUT_MS = 20_000;

/** Tells the agent, through Redis, which policy to put in service, and reads which one is. */
export class SwapOrders {
  constructor(
    private readonly redis: Redis,
    private readonly keys: RedisKeys,
  ) {}

  async activeAgent(): Promise<AgentReport> {
    const agent = await this.leaseHolder();
    if (agent) return agent;
    throw new InputError('no agent is active at this Redis; try `whiskrank doctor`');
  }

  /** The order that would put back what `agent` has in service now. */
  async inService(agent: AgentReport): Promise<SwapOrder> {
    const stored = await this.read(this.redis.hget(this.keys.swap, 'order'));
    const order = orderUnder(agent.configured, stored);
    return order?.name === agent.policy ? order : orderFor(agent.configured, agent.configured);
  }

  /** Returns once the active agent has the policy in service. */
  async place(order: SwapOrder): Promise<void> {
    const refusal = await this.send(order);
    if (refusal) throw refusal;
  }

  /** Like `place`, and remembers what was in service for `previous`. */
  async replace(agent: AgentReport, order: SwapOrder): Promise<void> {
    const { redis, keys } = this;
    const [before, earlier] = await Promise.all([
      this.outsideTrial(agent),
      this.read(redis.get(keys.previousSwap)),
    ]);
    const remember = (previous: SwapOrder | undefined): Promise<unknown> =>
      previous
        ? replaceKey(redis, keys.previousSwap, 'set', textFor(agent, previous))
        : redis.del(keys.previousSwap);
    // The previous policy is stored first, since an order stays in force even if no agent confirms
    // it.
    if (!isDeepStrictEqual({ ...before, revision: order.revision }, order)) await remember(before);
    const refusal = await this.send(order);
    if (!refusal) return;
    await remember(earlier);
    throw refusal;
  }

  /** What to go back to: the policy before the last swap, or before a trial that was cut short. */
  async previous(agent: AgentReport): Promise<SwapOrder | undefined> {
    if ((await this.inService(agent)).trial) return this.outsideTrial(agent);
    return orderUnder(agent.configured, await this.read(this.redis.get(this.keys.previousSwap)));
  }

  /** Returns the order that ends the trials. It is kept in Redis, to outlast a kill of the caller. */
  async beginTrials(agent: AgentReport): Promise<SwapOrder> {
    const order = await this.outsideTrial(agent);
    await this.redis.set(this.keys.beforeTrial, textFor(agent, order));
    return order;
  }

  /** The order in service or, during a trial, the one that was before it. */
  private async outsideTrial(agent: AgentReport): Promise<SwapOrder> {
    const order = await this.inService(agent);
    if (!order.trial) return order;
    const before = await this.read(this.redis.get(this.keys.beforeTrial));
    return orderUnder(order.replaces, before) ?? orderFor(order.replaces, order.replaces);
  }

  /** Returns the agent's refusal, if any. */
  private async send(order: SwapOrder): Promise<InputError | undefined> {
    const { redis, keys } = this;
    const id = randomUUID();
    const text = textFor(await this.leaseHolder(), order);
    await replaceKey(redis, keys.swap, 'hset', 'id', id, 'order', text);
    const hasSeenIt = (agent?: AgentReport): boolean => agent?.swap?.id === id;
    const agent = await pollUntil(() => this.leaseHolder(), hasSeenIt, CONFIRM_TIMEOUT_MS);
    if (!hasSeenIt(agent)) {
      throw new InputError('no agent has confirmed the swap, which stands; try `whiskrank doctor`');
    }
    const { swap, policy } = agent!;
    if (swap!.refusal === null) return undefined;
    return new InputError(`the agent refused ${order.name}, and keeps ${policy}: ${swap!.refusal}`);
  }

  private async read(reading: Promise<string | null>): Promise<SwapOrder | undefined> {
    return parseJson(swapOrderSchema, (await unlessWrongType(reading, null)) ?? '');
  }

  private async leaseHolder(): Promise<AgentReport | undefined> {
    const { redis, keys } = this;
    const [{ agents }, id] = await Promise.all([readReports(redis, keys), redis.get(keys.lease)]);
    return agents.find((agent) => agent.id === id);
  }
}

/** `replaces` is the agent's own word for its policy, so the order is of that agent's revision. */
function textFor(agent: AgentReport | undefined, order: SwapOrder): string {
  return JSON.stringify(agent ? { ...order, revision: agent.orderRevision } : order);
}
