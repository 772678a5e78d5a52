import type { Logger } from '../adapters/logger';
import { HEALTH_TEST_ACTION } from '../core/openwhisk/container-pool';
import type { PolicyDefinition } from '../core/policies/policy';
import { PROTOCOL_VERSION } from '../core/protocol/controller-messages';
import { AgentCounters } from './counters';
import { Dispatcher } from './dispatcher';

const CALLS = 50;

/** Decides some calls on a scratch view, so that the first real one meets compiled code. */
export async function warmUp(policy: PolicyDefinition, logger: Logger): Promise<void> {
  const silent = logger.child({}, { level: 'silent' });
  const dispatcher = new Dispatcher({
    policy,
    counters: new AgentCounters(silent),
    trajectories: undefined,
    logger: silent,
    nowMs: () => 0,
    send: () => undefined,
  });
  let seq = 0;
  const feed = (type: string, fields: object): void | Promise<void> => {
    const event = { v: PROTOCOL_VERSION, type, controller: '0', epoch: 0, seq: ++seq, ...fields };
    return dispatcher.onEntry({ id: '', atMs: 0, text: JSON.stringify(event) });
  };
  const invoker = { id: 0, status: 'up', memoryMb: 2048, managed: true, blackbox: true };
  await feed('invokers', { invokers: [invoker] });
  for (let index = 0; index < CALLS; index++) {
    const call = { callId: String(index), action: HEALTH_TEST_ACTION, invoker: 0 };
    await feed('arrived', { ...call, answerWithinMs: 50 });
    await feed('placed', { ...call, fallback: null, waitedMs: 0 });
    await feed('completed', { ...call, outcome: 'ok' });
  }
}
