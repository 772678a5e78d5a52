import { CheckpointCopy } from '../../../core/view/checkpoint-copy';
import { checkpointSchema, restoreCheckpoint } from '../../../core/view/checkpoint';
import { ClusterView } from '../../../core/view/cluster-view';
import { takeCheckpoint } from '../../support/checkpoint';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

test('a restored view equals the one saved, and goes on from the same event', () => {
  const cluster = new ScriptedCluster(someInvokers(3, { 2: { status: 'down' } }));
  const [first, second] = [cluster.place(0), cluster.place(0)];
  cluster.pass(1000);
  [first, second].forEach((call) => cluster.complete(call));
  cluster.report(first, { initMs: 300, runMs: 700 });
  const running = cluster.place(0, anAction(), { fallback: 'timeout', waitedMs: 50 });
  for (const name of ['a', 'b']) cluster.place(1, anAction(name, { memoryMb: 2048 }));
  const saved = takeCheckpoint(cluster.view, '5-0', cluster.nowMs);

  const view = new ClusterView();
  restoreCheckpoint(view, checkpointSchema.parse(JSON.parse(JSON.stringify(saved))));

  expect(takeCheckpoint(view, '5-0', cluster.nowMs)).toEqual(saved);
  expect(view.profiles.get('guest/hello').runMs).toBe(700);
  expect(view.placedCalls().map(({ stage }) => stage)).toEqual(['running', 'running', 'queued']);
  expect(view.invokers.get(0).forecastAt(1000).startingCalls).toBe(0);
  const ack = { ...running, type: 'completed', outcome: 'ok', controller: '0', epoch: 1 };
  expect(view.apply({ ...ack, seq: cluster.seq }, 2000)).toBe(false);
  expect(view.apply({ ...ack, seq: cluster.seq + 1 }, 2000)).toBe(true);
  expect(view.invokers.get(0).warmSlots(anAction())).toBe(2);
});

test('it keeps the functions that ran last, however early they were first seen', () => {
  const cluster = new ScriptedCluster();
  const run = (name) => {
    const call = cluster.place(0, anAction(name));
    cluster.nowMs += 100;
    cluster.complete(call);
    cluster.report(call, { runMs: 90 });
  };
  for (let once = 0; once < 5000; once++) ['guest/busy', `guest/once-${once}`].forEach(run);
  const { knowledge } = takeCheckpoint(cluster.view, '1-0', cluster.nowMs);
  const names = knowledge.demands.functions.map(({ name }) => name);
  expect(knowledge.profiles.map(([name]) => name)).toEqual(names);
  expect(names).toEqual(expect.arrayContaining(['guest/busy', 'guest/once-3100']));
  expect(names).not.toContain('guest/once-900');
});

test('an invoker that falls silent during the copy is saved as it was', () => {
  const cluster = new ScriptedCluster();
  cluster.warm(1);
  const parts = [];
  const moment = { streamId: '1-0', nowMs: 0, shiftMs: 0 };
  const copy = new CheckpointCopy(cluster.view, moment, (part) => parts.push(part));
  cluster.send('invoker-changes', { invokers: [{ ...someInvokers(2)[1], silent: true }] });
  while (copy.copyNext());
  const { idleContainers } = parts.find(({ invoker }) => invoker.id === 1).invoker;
  expect(idleContainers.map(({ action }) => action)).toContainEqual(anAction());
});
