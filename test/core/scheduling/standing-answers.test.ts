import { Exploring } from '../../../core/policies/exploring';
import { Hiku } from '../../../core/policies/hiku';
import { PreferringHome } from '../../../core/policies/preferring-home';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';
import { KeptCluster } from '../../support/kept-cluster';

const ACTION = anAction();
const hiku = () => new Hiku(new Random(1));
const standing = () => new PreferringHome(hiku(), { answersStand: true });

/** The action has run once on invoker 1, and has left its container there. */
function aWarmCluster({ runMs = 10, policy = standing(), standingMs = 1000 } = {}) {
  const cluster = new ScriptedCluster();
  cluster.scheduler.usePolicy(policy, { standingMs });
  const call = cluster.place(1, ACTION);
  cluster.nowMs += runMs;
  cluster.report(call, { runMs });
  cluster.complete(call);
  return cluster;
}

test('an answer stands for the warm container of a short function', async () => {
  expect(await aWarmCluster().ask()).toMatchObject({ ranked: [1, 0], standsMs: 1000 });
});

test.each([
  ['a long function', { runMs: 2000 }, ACTION],
  ['a cold start', {}, { ...ACTION, caller: 'other' }],
  ['a call with a deadline', {}, { ...ACTION, wishes: { deadlineMs: 500 } }],
  ['a policy that does not allow it', { policy: new PreferringHome(hiku()) }, ACTION],
  ['a policy that explores', { policy: new Exploring(standing(), 0.1, new Random(1)) }, ACTION],
  ['an agent that has it switched off', { standingMs: 0 }, ACTION],
])('none stands for %s', async (_, options, action) => {
  expect(await aWarmCluster(options).ask(action)).toMatchObject({
    type: 'place',
    standsMs: undefined,
  });
});

test("none stands for a workflow's stage", async () => {
  const cluster = aWarmCluster();
  const stages = [{ name: 'only', action: ACTION.name, after: [], maxReplicas: 1 }];
  cluster.workflows.declare([{ name: 'flow', stages }]);
  expect((await cluster.ask()).standsMs).toBeUndefined();
});

test('none stands until a minute after a second controller has asked about the action', async () => {
  const cluster = aWarmCluster();
  cluster.send('invokers', { controller: '1', invokers: someInvokers(2) });
  const standsMsFor = async (controller) => {
    cluster.pass(2000);
    const arrival = { controller, callId: `${cluster.nowMs}`, action: ACTION, answerWithinMs: 50 };
    return (await cluster.send('arrived', arrival))[0].standsMs;
  };
  expect(await standsMsFor('0')).toBe(1000);
  expect([await standsMsFor('1'), await standsMsFor('0')]).toEqual([undefined, undefined]);
  cluster.pass(60_000);
  expect(await standsMsFor('0')).toBe(1000);
});

test('a call that followed one counts as an arrival, at its own time and with an early record', () => {
  const cluster = aWarmCluster();
  const arrivals = [];
  cluster.view.addObserver({ onArrived: (_, atMs) => arrivals.push(atMs) });
  cluster.nowMs = 1000;
  cluster.report({ callId: 'late', invoker: 1, action: ACTION }, { runMs: 12 });
  cluster.place(1, ACTION, { callId: 'late', standing: true, lateMs: 180 });
  cluster.send('completed', { callId: 'late', invoker: 1, outcome: 'ok', lateMs: 150 });
  expect(arrivals).toEqual([820]);
  expect(cluster.settled.at(-1)).toMatchObject({
    ...{ isStanding: true, placedAtMs: 820, completedAtMs: 850, guessedCold: false },
    timing: { runMs: 12 },
  });
});

test('and as a cold start, if its invoker has said so before the controller spoke of it', () => {
  const cluster = new KeptCluster();
  cluster.tell(0, { is: 'started', container: 1, action: ACTION, callId: 'late' });
  cluster.place(0, ACTION, { callId: 'late', standing: true });
  expect([...cluster.view.callsInFlight()]).toMatchObject([
    { isReportedCold: true, guessedCold: true },
  ]);
  expect(cluster.invoker(0).containers).toMatchObject([{ id: 1, activeCalls: 1 }]);
});
