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
