import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { createLogger } from '../adapters/process/logger';
import { HEALTH_TEST_ACTION } from '../core/openwhisk/container-pool';
import type { PolicyDefinition } from '../core/policies/policy';
import { PROTOCOL_VERSION } from '../core/protocol/controller-messages';
import { AgentCounters } from './counters';
import { Dispatcher } from './dispatcher';

const CALLS = 100;
const INVOKERS = 4;
const FUNCTIONS = 7;
/** More than the invokers hold, so that the policy also meets evictions and queues. */
const CALLS_IN_FLIGHT = 20;
const GAP_MS = 100;

/**
 * Has the policy decide some calls on a scratch view, and throws if it fails at one. The first
 * real call then also meets compiled code.
 */
export async function tryOut(policy: PolicyDefinition): Promise<void> {
  const logger = createLogger('trial', 'silent');
  const counters = new AgentCounters(logger);
  let atMs = 0;
  const dispatcher = new Dispatcher({
    policy,
    counters,
    logger,
    guardRatio: 0,
    listeners: [],
    nowMs: () => atMs,
    send: () => undefined,
    command: () => undefined,
  });
  await dispatcher.setActive(true);
  let seq = 0;
  const feed = (type: string, fields: object): void | Promise<void> => {
    const event = { v: PROTOCOL_VERSION, type, controller: '0', epoch: 0, seq: ++seq, ...fields };
    return dispatcher.onEntry({ id: '', atMs, text: JSON.stringify(event) });
  };
  const invokers = Array.from({ length: INVOKERS }, (_, id) => {
    return { id, status: 'up', memoryMb: 2048, managed: true, blackbox: true };
  });
  await feed('invokers', { invokers });
  const callOf = (index: number): object => {
    const action = { ...HEALTH_TEST_ACTION, name: `trial/${index % FUNCTIONS}`, memoryMb: 512 };
    return { callId: String(index), action, invoker: index % INVOKERS };
  };
  for (let index = 0; index < CALLS; index++, atMs += GAP_MS) {
    await feed('arrived', { ...callOf(index), answerWithinMs: GAP_MS });
    await feed('placed', { ...callOf(index), fallback: null, waitedMs: 0 });
    if (index >= CALLS_IN_FLIGHT) {
      await feed('completed', { ...callOf(index - CALLS_IN_FLIGHT), outcome: 'ok' });
    }
    await dispatcher.passTime(atMs);
    // The agent goes on answering real calls during a trial, so they get a turn.
    await yieldToEventLoop();
  }
  if (counters.answers < CALLS) {
    throw new Error(`it failed on trial calls: ${counters.declined.lastDetail}`);
  }
}
