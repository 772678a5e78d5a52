import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { createLogger } from '../../../adapters/process/logger';
import { Agent } from '../../../agent/agent';
import { readAgentSettings } from '../../../agent/settings';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { anAction, someInvokers } from '../../support/cluster';
import { eventually } from '../../../benchmarks/support/eventually';
import { startRedis } from '../../support/servers/redis';

/** A real Redis, agents on it, and a controller that the test plays. */
export class WatchedCluster {
  readonly agents: Agent[] = [];
  readonly client: Redis;
  private seq = 0;

  static async start(invokers = someInvokers(3)) {
    const cluster = new WatchedCluster(await startRedis());
    await cluster.send('snapshot', { invokers, inFlight: [] });
    return cluster;
  }

  private constructor(readonly redis) {
    this.client = new Redis(redis.url).on('error', () => {});
  }

  /** Returns its address, once it is ready. */
  async addAgent({ policy = 'whiskrank-hold', name = undefined, port = 0, more = {} } = {}) {
    const variables = { WHISKRANK_REDIS_URL: this.redis.url, WHISKRANK_HTTP_PORT: `${port}` };
    const definition = await resolvePolicy(policy);
    const agent = await Agent.start(
      readAgentSettings({ ...variables, ...more }),
      { ...definition, name: name ?? definition.name },
      createLogger('test', 'silent'),
    );
    this.agents.push(agent);
    await eventually(() => {
      if (!agent.ready) throw new Error('the agent is not ready');
    });
    return `http://127.0.0.1:${agent.httpPort}`;
  }

  send(type, fields) {
    const event = { v: 1, type, controller: '0', epoch: 1, seq: ++this.seq, ...fields };
    return this.client.xadd('whiskrank:events', '*', 'json', JSON.stringify(event));
  }

  arrive(callId, fields = {}) {
    return this.send('arrived', { callId, action: anAction(), answerWithinMs: 60_000, ...fields });
  }

  place(callId, invoker, fields = {}) {
    const call = { callId, invoker, action: anAction(), fallback: null, waitedMs: 2 };
    return this.send('placed', { ...call, ...fields });
  }

  /** The timing record is handed over as Kafka's follower would, which spares a broker. */
  async finish(callId, invoker, { initTime = 0, duration = initTime + 40, statusCode = 0 } = {}) {
    const { dispatcher } = this.agents[0];
    await eventually(() => {
      const isPlaced = dispatcher.view.placedCalls().some((call) => call.callId === callId);
      if (!isPlaced) throw new Error(`${callId} is not placed`);
    });
    // A record that is much longer than its call would be taken for a step of the invoker's clock.
    if (duration > 200) await sleep(duration);
    const times = { duration, initTime, waitTime: 7 };
    const body = { name: 'guest/hello', activationId: callId, statusCode, ...times };
    const source = `invoker${invoker}`;
    dispatcher.onUserEvent(JSON.stringify({ eventType: 'Activation', source, body }));
    await this.send('completed', { callId, invoker, outcome: 'ok' });
  }

  async stopAgents() {
    await Promise.all(this.agents.splice(0).map((agent) => agent.stop()));
  }

  async stop() {
    await this.stopAgents();
    this.client.disconnect();
    await this.redis.stop();
  }
}
