import { ClusterLoad } from '../../../selection/core/cluster-load';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';
import { aVariant } from './pool';

const NAME = 'guest/model';
let cluster, load;

beforeEach(() => {
  cluster = new ScriptedCluster(someInvokers(1, { 0: { memoryMb: 768 } }));
  cluster.pass(100);
  load = new ClusterLoad();
});

function place(callId, overrides = {}) {
  const action = anAction(NAME, overrides);
  cluster.send('placed', { callId, action, invoker: 0, fallback: null, waitedMs: 0 });
}

const complete = (callId) => cluster.send('completed', { callId, invoker: 0, outcome: 'ok' });

function current(overrides = {}) {
  load.refresh(cluster.view, cluster.nowMs);
  return load.of(aVariant(NAME, 0.8, overrides));
}

test('it counts calls and idle containers, and cannot tell of an action never seen', () => {
  expect(current().warmSlots).toBeUndefined();
  place('a');
  place('b');
  complete('a');
  expect(current()).toEqual({ callsInFlight: 1, warmSlots: 1, queueMs: 0 });
  complete('b');
  cluster.pass(700_000);
  expect(current().warmSlots).toBe(0);
});

test('a call that its caller has reported no longer counts, but nobody else can say so', () => {
  place('a');
  load.noteAnswered('other', 'a');
  expect(current()).toMatchObject({ callsInFlight: 1, warmSlots: 0 });
  load.noteAnswered('guest', 'a');
  expect(current()).toMatchObject({ callsInFlight: 0, warmSlots: 1 });
});

test("another namespace's calls of a shared action are not its owner's load", () => {
  place('a', { caller: 'other' });
  expect(current()).toMatchObject({ callsInFlight: 0, warmSlots: undefined });
});

test('containers from before an update are not warm', () => {
  place('a');
  complete('a');
  expect(current({ updatedMs: cluster.nowMs + 1 }).warmSlots).toBe(0);
  cluster.pass(10);
  place('b', { revision: '2' });
  expect(current()).toMatchObject({ callsInFlight: 1, warmSlots: 0 });
});

test('in a full cluster, a new container waits longer for each call ahead of it', () => {
  for (const callId of ['a', 'b', 'c']) place(callId);
  cluster.pass(600);
  const { queueMs } = current();
  expect(queueMs).toBeGreaterThan(0);
  place('d');
  expect(current().queueMs).toBeCloseTo(2 * queueMs);
});
