import { Redis } from 'ioredis';
import { createLogger } from '../../adapters/process/logger';
import { DEFAULT_POLICY } from '../../core/registry/policies';
import { Agent } from '../../agent/agent';
import { readAgentSettings } from '../../agent/settings';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import type { PolicyDefinition } from '../../core/policies/policy';
import { anAction } from './cluster';
import { eventually } from '../../benchmarks/support/eventually';

/** A real agent in this process, on a port of its own. */
export async function startAgent(
  redisUrl: string,
  variables = {},
  policy?: PolicyDefinition,
): Promise<Agent> {
  const base = { WHISKRANK_REDIS_URL: redisUrl, WHISKRANK_HTTP_PORT: '0' };
  const settings = readAgentSettings({ ...base, ...variables });
  policy ??= await resolvePolicy(settings.WHISKRANK_POLICY ?? DEFAULT_POLICY);
  return Agent.start(settings, policy, createLogger('test', 'silent'));
}

/** Plays a controller's plugin through a real Redis. */
export class PlayedController {
  /** What agents have sent, but for the take-overs, which are only counted. */
  readonly messages = [];
  takeovers = 0;
  seq = 0;
  readonly client: Redis;
  private readonly listener: Redis;

  constructor(
    redisUrl: string,
    private readonly id = '0',
  ) {
    [this.client, this.listener] = [0, 1].map(() => new Redis(redisUrl).on('error', () => {}));
    this.listener.on('message', (_, text) => {
      const message = JSON.parse(text);
      if (message.type === 'takeover') this.takeovers++;
      else this.messages.push(message);
    });
  }

  async connect(invokers) {
    await this.subscribe();
    await this.send('snapshot', { invokers, inFlight: [] });
    return this;
  }

  subscribe() {
    return this.listener.subscribe(`whiskrank:answers:${this.id}`);
  }

  send(type, fields) {
    const event = { v: 1, type, controller: this.id, epoch: 1, seq: ++this.seq, ...fields };
    return this.client.xadd('whiskrank:events', '*', 'json', JSON.stringify(event));
  }

  arrive(callId, fields = {}) {
    return this.send('arrived', { callId, action: anAction(), answerWithinMs: 30_000, ...fields });
  }

  place(callId, invoker) {
    return this.send('placed', {
      callId,
      invoker,
      action: anAction(),
      fallback: null,
      waitedMs: 1,
    });
  }

  complete(callId, invoker) {
    return this.send('completed', { callId, invoker, outcome: 'ok' });
  }

  async ask(callId) {
    await this.arrive(callId);
    return eventually(() => this.messages.find((answer) => answer.callId === callId).ranked);
  }

  close() {
    this.client.disconnect();
    this.listener.disconnect();
  }
}
