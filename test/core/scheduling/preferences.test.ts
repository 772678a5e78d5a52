import { LeastConnections } from '../../../core/policies/least-connections';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

/** Each invoker has room for one call. */
function labelledCluster() {
  const sizes = { memoryMb: 256 };
  const invokers = someInvokers(4, [sizes, { ...sizes, tags: ['ssd'] }, sizes, sizes]);
  const cluster = new ScriptedCluster(invokers, new LeastConnections());
  const machines = { 2: { hardware: 'gpu' }, 3: { hardware: 'gpu', zone: 'edge' } };
  for (const [id, machine] of Object.entries(machines)) {
    cluster.view.apply({ ...aSample(Number(id)), machine }, 0);
  }
  return cluster;
}

test.each([
  ['a tag', { prefers: ['ssd'] }, [1, 0, 2, 3]],
  ['a class of hardware', { prefers: ['gpu'] }, [2, 3, 0, 1]],
  ['the zone of its data', { dataZone: 'edge' }, [3, 0, 1, 2]],
  ['most of several', { prefers: ['ssd', 'gpu'], dataZone: 'edge' }, [3, 1, 2, 0]],
  ['what no invoker has', { prefers: ['tpu'], dataZone: 'moon' }, [0, 1, 2, 3]],
])('a call that prefers %s overflows only once those are full', async (_, wishes, order) => {
  const cluster = labelledCluster();
  const chosen = [];
  while (chosen.length < 4) chosen.push(await cluster.dispatch(anAction('guest/a', { wishes })));
  expect(chosen).toEqual(order);
});

test('a required tag does not overflow', async () => {
  const cluster = labelledCluster();
  const action = anAction('guest/a', { wishes: { requires: ['ssd'], prefers: ['gpu'] } });
  expect([await cluster.dispatch(action), await cluster.dispatch(action)]).toEqual([1, 1]);
});
