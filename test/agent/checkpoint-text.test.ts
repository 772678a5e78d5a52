import { checkpointText } from '../../agent/checkpoint-text';
import { checkpointSchema, shiftCheckpoint } from '../../core/view/checkpoint';
import { takeCheckpoint } from '../support/checkpoint';
import { anAction, ScriptedCluster, someInvokers } from '../support/cluster';

const INVOKERS = 3000;

function busyCluster() {
  const cluster = new ScriptedCluster(someInvokers(INVOKERS));
  const calls = Array.from({ length: INVOKERS }, (_, id) => {
    cluster.complete(cluster.place(id, anAction('guest/größe')));
    return cluster.place(id);
  });
  return { cluster, calls };
}

function parsed(parts) {
  const text = Buffer.concat(parts.flatMap((part) => part.chunks())).toString();
  return checkpointSchema.parse(JSON.parse(text));
}

test("writes the view's checkpoint, on the clock that is asked for", async () => {
  const { cluster } = busyCluster();
  const { view, nowMs } = cluster;
  const text = await checkpointText(view, { streamId: '5-0', nowMs, shiftMs: 70 });
  expect(parsed(text)).toEqual(shiftCheckpoint(takeCheckpoint(view, '5-0', nowMs), 70));
});

test('saves the calls and containers of its first moment, whatever happens meanwhile', async () => {
  const { cluster, calls } = busyCluster();
  const { view, nowMs } = cluster;
  const before = takeCheckpoint(view, '5-0', nowMs);
  const writing = checkpointText(view, { streamId: '5-0', nowMs, shiftMs: 0 });
  cluster.complete(calls.at(-1));
  cluster.place(INVOKERS - 2, anAction('guest/größe'));
  const saved = parsed(await writing);
  expect(saved.calls.toSorted((a, b) => a.invoker - b.invoker)).toEqual(before.calls);
  expect(saved.invokers.toSorted((a, b) => a.id - b.id)).toEqual(before.invokers);
  expect(saved.positions).toEqual(before.positions);
  expect(view.beforeChange).toBeUndefined();
});
