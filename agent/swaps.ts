import { randomUUID } from 'node:crypto';
import { modelOf } from '../adapters/onnx/model-file';
import type { Logger } from '../adapters/process/logger';
import type { Redis } from '../adapters/redis/redis';
import type { PolicyDefinition } from '../core/policies/policy';
import type { AgentReport } from '../core/protocol/reports';
import { orderFor, swapOrderSchema, type SwapOrder } from '../core/protocol/swap';
import { keeperNamed } from '../core/registry/keepers';
import { networkDefinition } from '../core/registry/networks';
import { ruleNamed } from '../core/registry/policies';
import { orderUnder } from '../core/registry/stored-swaps';
import { messageOf } from '../lib/input-error';
import { parseJson } from '../lib/parse-json';
import type { Dispatcher } from './dispatcher';
import { tryOut } from './try-out';

/**
 * Writes only if the stored order is the one that was read, or is missing, so that a newer one is
 * not lost.
 */
const WRITE_BACK = `
local id = redis.call('hget', KEYS[1], 'id')
if not id or id == ARGV[1] then redis.call('hset', KEYS[1], 'id', ARGV[2], 'order', ARGV[3]) end`;

interface StoredOrder {
  readonly id: string;
  readonly text: string;
}

/** Follows `whiskrank swap`. A policy goes into service only after it has passed a trial. */
export class Swaps {
  /** What became of the last order. */
  verdict: AgentReport['swap'] = null;
  /** What `WHISKRANK_POLICY` names. */
  readonly configured: PolicyDefinition;
  /** Undefined until there has been an order. */
  private inService: StoredOrder | undefined = undefined;
  /** Redis still has the order in service as an earlier release wrote it. */
  private isMigrated = false;
  private refusedId: string | undefined = undefined;

  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly dispatcher: Dispatcher,
    private readonly logger: Logger,
  ) {
    this.configured = dispatcher.policy;
  }

  async follow(): Promise<void> {
    const id = await this.redis.hget(this.key, 'id');
    if (id === (this.inService?.id ?? null)) {
      if (!this.isMigrated) return;
    } else if (id !== null && id !== this.refusedId) return this.take();
    // After a refusal or a flush, the order in service is written back, so that the other agents
    // follow it. So is a migrated one, or a later change of WHISKRANK_POLICY might not end it.
    if (!this.dispatcher.isActive) return;
    this.inService ??= this.orderForConfigured();
    await this.redis.eval(
      WRITE_BACK,
      1,
      this.key,
      id ?? '',
      this.inService.id,
      this.inService.text,
    );
    this.isMigrated = false;
  }

  private async take(): Promise<void> {
    const [id, text] = await this.redis.hmget(this.key, 'id', 'order');
    if (typeof id !== 'string') return;
    const stored = parseJson(swapOrderSchema, text ?? '');
    if (!stored) return this.refuse(id, 'the order is malformed, or of another version');
    const order = orderUnder(this.configured.name, stored);
    if (!order) {
      // The order was made under another WHISKRANK_POLICY. The operator has changed that since, so
      // it wins.
      this.refusedId = id;
      return this.logger.info({ ignored: stored.name }, 'WHISKRANK_POLICY overrides an older swap');
    }
    let policy: PolicyDefinition;
    try {
      policy = await this.policyOf(order);
      await tryOut(policy);
      if (order.trial?.containers) keeperNamed(order.trial.containers);
      await this.dispatcher.swapTo(policy, order.trial, (reason) => {
        this.inService = this.orderForConfigured();
        this.refuse(id, reason);
      });
    } catch (error) {
      return this.refuse(id, messageOf(error).split('\n')[0]!);
    }
    // The new policy may already have failed at a call, and its refusal must stand.
    if (this.refusedId === id) return;
    this.inService = { id, text: JSON.stringify(order) };
    this.isMigrated = order !== stored;
    this.verdict = { id, refusal: null };
    this.logger.info({ policy: policy.name, model: policy.model?.sha256 }, 'swapped');
  }

  private refuse(id: string, reason: string): void {
    this.refusedId = id;
    this.verdict = { id, refusal: reason };
    this.logger.error({ reason, kept: this.dispatcher.policy.name }, 'refused a swap');
  }

  private orderForConfigured(): StoredOrder {
    const { name } = this.configured;
    return { id: randomUUID(), text: JSON.stringify(orderFor(name, name)) };
  }

  private async policyOf({ name, network }: SwapOrder): Promise<PolicyDefinition> {
    if (network) {
      const model = await modelOf(Buffer.from(network.onnxBase64, 'base64'));
      return networkDefinition(name, model, network.holds);
    }
    const policy = name === this.configured.name ? this.configured : ruleNamed(name);
    if (!policy) throw new Error('this agent has no heuristic of that name');
    return policy;
  }
}
