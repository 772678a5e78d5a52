import fc from 'fast-check';
import { LeastConnections } from '../../../core/policies/least-connections';
import { ClusterView } from '../../../core/view/cluster-view';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const hello = anAction();
const warmSlots = (cluster, action = hello) => cluster.invoker(0).warmSlots(action);

describe('the inferred warm pool', () => {
  test('gains a container when a call completes, and loses it to the idle timeout', () => {
    const cluster = new ScriptedCluster();
    const call = cluster.place(0);
    expect(warmSlots(cluster)).toBe(0);
    cluster.complete(call);
    expect([warmSlots(cluster), cluster.invoker(1).warmSlots(hello)]).toEqual([1, 0]);
    cluster.pass(610_000);
    expect(warmSlots(cluster)).toBe(0);
  });

  test.each([
    ['an eviction', (cluster) => cluster.place(0, anAction('guest/big', { memoryMb: 2048 }))],
    ['a system error', (cluster) => cluster.complete(cluster.place(0), 'system-error')],
    [
      'a crash of the action',
      (cluster) => {
        const call = cluster.place(0);
        cluster.report(call, { statusCode: 2 });
        cluster.complete(call);
      },
    ],
    [
      'a restart of the invoker',
      (cluster) => {
        cluster.send('invokers', { invokers: someInvokers(2, { 0: { status: 'down' } }) });
        cluster.send('invokers', { invokers: someInvokers(2) });
      },
    ],
  ])('loses a container to %s', (_, happen) => {
    const cluster = new ScriptedCluster();
    cluster.warm(0);
    happen(cluster);
    expect(warmSlots(cluster)).toBe(0);
  });

  test('drops the containers that an unexpected cold start shows to be gone', () => {
    const cluster = new ScriptedCluster();
    [cluster.place(0), cluster.place(0), cluster.place(0)].forEach((c) => cluster.complete(c));
    cluster.pass(1000);
    const call = cluster.place(0);
    cluster.pass(1000);
    cluster.complete(call);
    expect(warmSlots(cluster)).toBe(3);
    cluster.report(call, { initMs: 300 });
    expect(warmSlots(cluster)).toBe(1);
  });
});

describe('function profiles', () => {
  const profileOf = (cluster) => cluster.view.profiles.get(hello.name);

  test.each(['before', 'after'])('take a timing record that comes %s the ack', (order) => {
    const cluster = new ScriptedCluster();
    const call = cluster.place(0, hello, { waitedMs: 50 });
    cluster.pass(1100);
    if (order === 'after') cluster.complete(call);
    cluster.report(call, { waitMs: 650, initMs: 300, runMs: 200 });
    if (order === 'before') cluster.complete(call);
    cluster.pass(10_000);
    expect(profileOf(cluster)).toEqual({ runMs: 200, runCalls: 1, startMs: 900, startCalls: 1 });
    expect(cluster.settled).toHaveLength(1);
  });

  test('leave out the time in the run buffer', () => {
    const cluster = new ScriptedCluster();
    const blocker = cluster.place(0, anAction('guest/big', { memoryMb: 2048 }));
    const call = cluster.place(0);
    cluster.pass(5000);
    cluster.complete(blocker);
    cluster.pass(1100);
    cluster.complete(call);
    cluster.report(call, { waitMs: 5600, initMs: 300, runMs: 200 });
    expect(profileOf(cluster).startMs).toBe(900);
  });

  test('are learned from acks alone when no timing record comes', () => {
    const cluster = new ScriptedCluster();
    for (const [invoker, busyMs] of [
      [0, 1200],
      [0, 200],
      [1, 1200],
    ]) {
      const call = cluster.place(invoker);
      cluster.pass(busyMs);
      cluster.complete(call);
      cluster.pass(5000);
    }
    expect(profileOf(cluster)).toEqual({ runMs: 200, runCalls: 1, startMs: 1100, startCalls: 2 });
  });

  test('are learned at once where no timing record can come', () => {
    const cluster = new ScriptedCluster(undefined, undefined, { lacksTimings: true });
    const call = cluster.place(0);
    cluster.pass(1200);
    cluster.complete(call);
    expect([profileOf(cluster).startMs, cluster.settled.length]).toEqual([1200, 1]);
  });

  test('learn nothing from a forced ack', () => {
    const cluster = new ScriptedCluster();
    cluster.complete(cluster.place(0), 'forced');
    cluster.pass(5000);
    expect([profileOf(cluster), cluster.settled.length]).toEqual([undefined, 1]);
  });
});

test("a snapshot replaces one controller's calls and leaves another's", () => {
  const cluster = new ScriptedCluster();
  const [kept] = [cluster.place(0), cluster.place(0)];
  cluster.place(0, hello, { controller: 'other', seq: 1 });
  const missed = { callId: 'missed', action: hello, invoker: 1, ageMs: 10 };
  cluster.send('snapshot', {
    invokers: someInvokers(2),
    inFlight: [{ ...kept, ageMs: 0 }, missed],
  });
  expect([0, 1].map((id) => cluster.invoker(id).callsInFlight)).toEqual([2, 1]);
});

test('the books return to zero after any order of events, lost ones included', () => {
  const actions = [hello, anAction('b', { memoryMb: 1536 }), anAction('c', { maxConcurrent: 3 })];
  const kinds = ['ask', 'place', 'complete', 'report', 'snapshot', 'flap', 'pass'];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.nat(5), fc.nat(1));
  return fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
      const cluster = new ScriptedCluster(someInvokers(2), new LeastConnections());
      for (const [kind, number, invoker] of steps) {
        const call = { callId: `${number}`, action: actions[number % 3], invoker };
        const invokers = someInvokers(2, { [invoker]: { status: number % 2 ? 'down' : 'up' } });
        if (kind === 'ask') await cluster.send('arrived', { ...call, answerWithinMs: 50 });
        if (kind === 'place') cluster.place(invoker, call.action, call);
        if (kind === 'complete') cluster.complete(call, invoker ? 'ok' : 'forced');
        if (kind === 'report') cluster.report(call, { initMs: 100 * invoker, statusCode: number });
        if (kind === 'flap') cluster.send('invokers', { invokers });
        if (kind === 'pass') cluster.pass(700 * number);
        if (kind === 'snapshot') {
          cluster.send('snapshot', { invokers, inFlight: [{ ...call, ageMs: 5 }] });
        }
      }
      cluster.pass(2 * 3_600_000);
      cluster.pass(610_000);
      for (const invoker of cluster.view.invokers.all()) {
        expect([invoker.callsInFlight, invoker.unreservedMb]).toEqual([0, 2048]);
        expect(actions.map((action) => invoker.warmSlots(action))).toEqual([0, 0, 0]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a large cluster's review waits for its turns, but not past the next timer", () => {
  const reviews = [];
  const view = new ClusterView({ runInTurns: (steps) => reviews.push(steps) });
  const { pool } = Array.from({ length: 200 }, (_, id) => view.invokers.get(id)).at(-1);
  pool.resize(2048);
  pool.restoreIdle([{ action: anAction(), lastUsedMs: 0, idleSinceMs: 0 }]);
  view.apply({ type: 'timer' }, 3_600_000);
  expect([reviews.length, pool.containers.length]).toEqual([1, 1]);
  view.apply({ type: 'timer' }, 3_601_000);
  expect([reviews[0].next().done, pool.containers.length]).toEqual([true, 0]);
});
