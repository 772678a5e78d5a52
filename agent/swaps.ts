import type { Logger } from '../adapters/logger';
import { modelOf, networkDefinition } from '../adapters/model-file';
import type { Redis } from '../adapters/redis';
import { messageOf } from '../core/input-error';
import { HEURISTICS } from '../core/policies/heuristics';
import type { PolicyDefinition } from '../core/policies/policy';
import { parseJson } from '../core/protocol/parse-json';
import type { AgentReport } from '../core/protocol/reports';
import { swapOrderSchema, type SwapOrder } from '../core/protocol/swap';
import type { Dispatcher } from './dispatcher';
import { tryOut } from './try-out';

/** Only over the order that was read, or none: a newer one must not be lost. */
const WRITE_BACK = `
local id = redis.call('hget', KEYS[1], 'id')
if id and id ~= ARGV[1] then return end
if ARGV[2] then redis.call('hset', KEYS[1], 'id', ARGV[2], 'order', ARGV[3])
else redis.call('del', KEYS[1]) end`;

interface StoredOrder {
  readonly id: string;
  readonly text: string;
}

/** Follows `whiskrank swap`. A policy goes into service only after it has passed a trial. */
export class Swaps {
  /** What became of the last order. */
  verdict: AgentReport['swap'] = null;
  readonly configured: string;
  private inService: StoredOrder | undefined = undefined;
  private refusedId: string | undefined = undefined;

  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly dispatcher: Dispatcher,
    private readonly logger: Logger,
  ) {
    this.configured = dispatcher.policy.name;
  }

  async follow(): Promise<void> {
    const id = await this.redis.hget(this.key, 'id');
    if (id === (this.inService?.id ?? null)) return;
    if (id !== null && id !== this.refusedId) return this.take();
    // After a refusal or a flush, so that the next agent to start gets what is in service.
    if (!this.dispatcher.isActive) return;
    const stored = this.inService ? [this.inService.id, this.inService.text] : [];
    await this.redis.eval(WRITE_BACK, 1, this.key, id ?? '', ...stored);
  }

  private async take(): Promise<void> {
    const [id, text] = await this.redis.hmget(this.key, 'id', 'order');
    if (typeof id !== 'string') return;
    const earlier = this.inService;
    const refuse = (reason: string): void => {
      this.inService = earlier;
      this.refusedId = id;
      this.verdict = { id, refusal: reason };
      this.logger.error({ reason, kept: this.dispatcher.policy.name }, 'refused a swap');
    };
    const order = parseJson(swapOrderSchema, text ?? '');
    if (!order) return refuse('the order is malformed, or of another version');
    if (order.replaces !== this.configured) {
      // Changing the variable is the later wish.
      this.refusedId = id;
      return this.logger.info({ ignored: order.name }, 'WHISKRANK_POLICY overrides an older swap');
    }
    try {
      const policy = await policyOf(order);
      await tryOut(policy);
      await this.dispatcher.swapTo(policy, refuse);
      this.inService = { id, text: text! };
      this.verdict = { id, refusal: null };
      this.logger.info({ policy: policy.name, model: policy.model?.sha256 }, 'swapped');
    } catch (error) {
      refuse(messageOf(error).split('\n')[0]!);
    }
  }
}

async function policyOf({ name, network }: SwapOrder): Promise<PolicyDefinition> {
  if (network) {
    const model = await modelOf(Buffer.from(network.onnxBase64, 'base64'));
    return networkDefinition(name, model, network.holds);
  }
  const heuristic = HEURISTICS.find((known) => known.name === name);
  if (!heuristic) throw new Error('this agent has no heuristic of that name');
  return heuristic;
}
