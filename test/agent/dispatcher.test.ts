import { createLogger } from '../../adapters/process/logger';
import { AgentCounters } from '../../agent/counters';
import { Dispatcher } from '../../agent/dispatcher';
import { controllerMessageSchema } from '../../core/protocol/controller-messages';
import { HEURISTICS } from '../../core/registry/policies';
import { aSample, someInvokers } from '../support/cluster';
import vectors from '../vectors/protocol.json';

const { fromController, fromAgent } = vectors;

function newAgent(nowMs = 0, policy = HEURISTICS[0]) {
  const logger = createLogger('test', 'silent');
  const counters = new AgentCounters(logger);
  const sent = [];
  const dispatcher = new Dispatcher({
    policy,
    counters,
    guardRatio: 0,
    listeners: [],
    logger,
    nowMs: () => nowMs,
    send: (_, message) => sent.push(message),
  });
  dispatcher.isActive = true;
  const feed = async (...events) => {
    for (const event of events) await dispatcher.onEntry(entryOf(event));
  };
  return { dispatcher, counters, sent, feed };
}

const entryOf = (event) => ({ id: '0-1', atMs: 0, text: JSON.stringify(event) });

describe('the protocol vectors', () => {
  test.each(
    [
      fromController,
      vectors.fromControllerOfChanges,
      vectors.fromControllerInRollout,
      vectors.fromControllerWithWishes,
      vectors.fromControllerInWorkflow,
    ].flatMap(Object.entries),
  )('%s is read whole', (_, event) => {
    expect(controllerMessageSchema.parse(event)).toEqual(event);
  });

  test("the controller's events, in order, get the vectors' answer", async () => {
    const { feed, sent, counters } = newAgent();
    await feed(...Object.values(fromController));
    expect(sent).toEqual([fromAgent.answer]);
    expect([counters.placedByAgent, counters.fallbacks.toJSON()]).toEqual([1, { timeout: 1 }]);
  });

  test('a policy that holds gives their hold, heartbeats while it lasts, and a release', async () => {
    jest.useFakeTimers();
    const { ranked } = fromAgent.hold;
    const score = ({ candidates }) => ({
      scores: candidates.map(({ id }) => -ranked.indexOf(id)),
      hold: true,
    });
    const { dispatcher, feed, sent } = newAgent(0, { create: () => ({ holds: true, score }) });
    await feed(fromController.invokers, fromController.arrived);
    dispatcher.sendHeartbeats();
    await jest.advanceTimersByTimeAsync(fromController.arrived.holdWithinMs - 1);
    dispatcher.sendHeartbeats();
    jest.useRealTimers();
    expect(sent).toEqual([fromAgent.hold, fromAgent.heartbeat, { ...fromAgent.answer, ranked }]);
  });

  test('an agent that becomes active says so to each controller that it knows', async () => {
    const { dispatcher, feed, sent } = newAgent();
    await feed(fromController.invokers);
    await dispatcher.setActive(true);
    expect(sent).toEqual([fromAgent.takeover]);
  });

  test('an arrival from an unknown controller is declined, and a snapshot asked for', async () => {
    const { feed, sent } = newAgent();
    await feed({ ...fromController.arrived, callId: fromAgent.declined.callId });
    expect(sent).toEqual([fromAgent.declined, fromAgent.snapshotRequest]);
  });
});

test('an arrival too near its deadline is counted and not answered', async () => {
  const { feed, sent, counters } = newAgent(41);
  await feed(fromController.invokers, fromController.arrived);
  expect([sent, counters.dropped.toJSON()]).toEqual([[], { 'expired-arrival': 1 }]);
});

test('a shadow call is decided, but neither answered, held nor counted against an invoker', async () => {
  const policy = { create: () => ({ holds: true, score: () => ({ scores: [1, 2], hold: true }) }) };
  const { dispatcher, feed, sent, counters } = newAgent(0, policy);
  await feed({ ...fromController.invokers, invokers: someInvokers(2) });
  await feed({ ...fromController.arrived, shadow: true });
  expect([sent, counters.shadowDecisions, dispatcher.heldCalls]).toEqual([[], 1, 0]);
  expect(dispatcher.view.invokers.get(1).callsInFlight).toBe(0);
});

test('a replay builds the view and sends nothing', () => {
  const { dispatcher, sent } = newAgent();
  const { invokers, arrived, placedByAgent } = fromController;
  for (const event of [invokers, arrived, placedByAgent]) dispatcher.replay(entryOf(event));
  expect([sent, dispatcher.view.invokers.get(0).callsInFlight]).toEqual([[], 1]);
});

test('bad messages are counted, and unknown fields do no harm', async () => {
  const { dispatcher, feed, sent, counters } = newAgent();
  await feed({ ...fromController.invokers, v: 2 }, 'text', null);
  dispatcher.onSample('{"v":1,"type":"sample"');
  await feed({ ...fromController.invokers, later: true }, fromController.arrived);
  expect(counters.dropped.toJSON()).toEqual({ 'bad-event': 3, 'bad-sample': 1 });
  expect(sent).toEqual([fromAgent.answer]);
});

test.each([
  [499, 1, {}],
  [500, 0, { 'shed-sample': 1 }],
])('with %i invokers, an agent that is behind takes %i samples', async (count, taken, dropped) => {
  jest.useFakeTimers({ doNotFake: ['nextTick'] });
  const { dispatcher, counters, feed } = newAgent(30);
  const listing = { v: 1, type: 'invokers', controller: '0', epoch: 1 };
  await feed(...[1, 2].map((seq) => ({ ...listing, seq, invokers: someInvokers(count) })));
  dispatcher.onSample(JSON.stringify(aSample(0)));
  expect([counters.samples, counters.dropped.toJSON()]).toEqual([taken, dropped]);
  jest.advanceTimersByTime(20);
  dispatcher.onSample(JSON.stringify(aSample(0)));
  expect(counters.samples).toBe(taken + 1);
  jest.useRealTimers();
});
