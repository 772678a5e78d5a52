import { createLogger } from '../../../adapters/process/logger';
import { AgentCounters } from '../../../agent/counters';
import { Dispatcher } from '../../../agent/dispatcher';
import { MAX_ACTIONS, PERIOD_MS } from '../../../agent/monitoring/action-figures';
import { memoryMbOf } from '../../../agent/monitoring/invoker-memory';
import { Monitor } from '../../../agent/monitoring/monitor';
import { HEURISTICS } from '../../../core/registry/policies';
import { anAction, someInvokers } from '../../support/cluster';

const [A, B] = ['guest/a', 'guest/b'].map((name) => anAction(name));

/** An active agent without Redis, on two invokers that each have room for so many MB. */
function newAgent(memoryMb = 512) {
  const clock = { nowMs: 10 * PERIOD_MS };
  const logger = createLogger('test', 'silent');
  const [listeners, nowMs, ignore] = [[], () => clock.nowMs, () => {}];
  const dispatcher = new Dispatcher({
    ...{ policy: HEURISTICS[0], guardRatio: 0, counters: new AgentCounters(logger) },
    ...{ listeners, logger, nowMs, send: ignore, command: ignore },
  });
  dispatcher.isActive = true;
  const monitor = new Monitor(dispatcher, nowMs);
  listeners.push(...monitor.listeners);
  let seq = 0;
  const apply = (type, fields) =>
    dispatcher.view.apply(
      { v: 1, type, controller: '0', epoch: 1, seq: ++seq, ...fields },
      nowMs(),
    );
  apply('invokers', { invokers: someInvokers(2, { 0: { memoryMb }, 1: { memoryMb } }) });

  /** Returns what ends the call, after its start-up, 20 ms on the way and a run of 100 ms. */
  function begin(action, invoker = 0, waitedMs = 0) {
    const callId = `${seq}`;
    apply('placed', { callId, action, invoker, fallback: null, waitedMs });
    return ({ initMs = 0, statusCode = 0, outcome = 'ok' } = {}) => {
      clock.nowMs += initMs + 120;
      const times = { waitMs: 20, initMs, runMs: 100, statusCode };
      dispatcher.view.apply({ type: 'timing', callId, invoker, ...times }, nowMs());
      apply('completed', { callId, invoker, outcome });
    };
  }
  const pass = (ms) => dispatcher.view.apply({ type: 'timer' }, (clock.nowMs += ms));
  return { dispatcher, monitor, begin, pass, nowMs, cold: (...call) => begin(...call)(COLD) };
}

const COLD = { initMs: 500 };
const nonZero = (counts) => Object.fromEntries(Object.entries(counts).filter(([, n]) => n > 0));

test.each([
  ['first', { evicted: 1 }, ({ cold }) => cold({ ...A, revision: '2' })],
  ['elsewhere', {}, ({ cold }) => cold(A, 1)],
  ['busy', {}, ({ begin, cold }) => (begin(A), cold(A, 1))],
  ['evicted', { evicted: 2 }, ({ begin, cold }) => (begin(B)(), cold(A))],
  ['expired', { expired: 1 }, ({ pass, cold }) => (pass(700_000), cold(A))],
  ['destroyed', { destroyed: 1 }, ({ begin, cold }) => (begin(A)({ statusCode: 2 }), cold(A))],
  ['unexplained', {}, ({ pass, cold }) => (pass(1000), cold(A))],
])('a cold start is put down to %s', (cause, losses, play) => {
  const agent = newAgent(256);
  agent.cold(A);
  const { turnover } = agent.monitor;
  turnover.coldStarts.totals.first = 0;
  play(agent);
  expect(nonZero(turnover.coldStarts.totals)).toEqual({ [cause]: 1 });
  expect(nonZero(turnover.losses.totals)).toEqual(losses);
});

test('a minute of cold starts moves back through the hour, and is then forgotten', () => {
  const { monitor, cold, nowMs } = newAgent();
  cold(A);
  const at = (minutes) => monitor.turnover.coldStarts.byMinute(nowMs() + minutes * 60_000);
  expect([0, 59, 60].map((later) => at(later).findIndex(({ first }) => first))).toEqual([
    59, 0, -1,
  ]);
});

test("memory is busy, idle or free, and the health test's container has some", () => {
  const { dispatcher, cold, begin } = newAgent(1024);
  cold(A);
  begin({ ...B, memoryMb: 128 });
  expect(memoryMbOf(dispatcher.view.invokers.get(0))).toEqual({ busy: 128, idle: 384, free: 512 });
});

test('actions are ranked by the time that they lost, with what they lost it to', async () => {
  const { monitor, begin, cold } = newAgent(2048);
  begin(anAction('guest/fine'))();
  begin(anAction('guest/refuses'))({ statusCode: 1 });
  cold(A);
  begin(A)();
  begin(B, 0, 3000)();
  begin(anAction('guest/crashes'))({ statusCode: 2 });
  for (const outcome of ['forced', 'system-error']) begin(anAction('guest/lost'))({ outcome });
  const worst = await monitor.actions.worst();
  expect(worst.map(({ action, cause, lostMs }) => `${action} ${cause} ${lostMs}`)).toEqual([
    'guest/lost failed-platform 120000',
    'guest/crashes failed-action 60000',
    'guest/b held 3020',
    'guest/a first 540',
    'guest/fine path 20',
    'guest/refuses path 20',
  ]);
  expect(worst[3]).toMatchObject({ calls: 2, failedCalls: 0, coldStarts: 1, meanDelayMs: 270 });
  expect(monitor.actions.failedCalls).toEqual({ action: 1, platform: 2 });
});

test("an action's figures last for two periods, and their number has a cap", async () => {
  const { monitor, begin, pass } = newAgent();
  const callsAfter = async (ms) => (pass(ms), (await monitor.actions.worst()).map((a) => a.calls));
  begin(A)();
  pass(PERIOD_MS);
  begin(A)();
  expect([await callsAfter(0), await callsAfter(PERIOD_MS), await callsAfter(PERIOD_MS)]).toEqual([
    [2],
    [1],
    [],
  ]);
  for (let id = 0; id <= MAX_ACTIONS; id++) {
    monitor.actions.onSettled({ action: anAction(`guest/${id}`), acknowledgement: 'forced' });
  }
  expect([monitor.actions.unlistedCalls, (await monitor.actions.worst()).length]).toEqual([1, 12]);
});
