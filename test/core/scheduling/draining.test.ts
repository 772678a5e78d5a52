import { RoundRobin } from '../../../core/policies/round-robin';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const [A, B] = ['a', 'b'].map((name) => anAction(`guest/${name}`));

const aCluster = (phases) => new ScriptedCluster(listOf(phases), new RoundRobin());
const listOf = (phases) =>
  someInvokers(
    phases.length,
    phases.map((drain) => ({ drain })),
  );

async function candidatesFor(cluster, action) {
  const { request } = await cluster.ask(action);
  cluster.pass(1100);
  return request.candidates.map(({ id }) => id);
}

test('a drained invoker gets no call, however warm, unless it is the last', async () => {
  const cluster = aCluster(['drained', undefined]);
  cluster.warm(0, A);
  expect(await candidatesFor(cluster, A)).toEqual([1]);
  cluster.send('invoker-changes', { invokers: [{ ...listOf([1, undefined])[1], status: 'down' }] });
  expect(await candidatesFor(cluster, A)).toEqual([0]);
});

test('a leaving invoker gets only the calls that would start cold anywhere else', async () => {
  const cluster = aCluster(['leaving', undefined, undefined]);
  cluster.warm(0, A);
  expect(await candidatesFor(cluster, A)).toEqual([0, 1, 2]);
  expect(await candidatesFor(cluster, B)).toEqual([1, 2]);
  cluster.warm(2, A);
  expect(await candidatesFor(cluster, A)).toEqual([1, 2]);
});

test('a returning invoker gets one cold start at a time, and any warm call', async () => {
  const cluster = aCluster(['returning', undefined]);
  cluster.warm(0, B);
  expect(await candidatesFor(cluster, A)).toEqual([0, 1]);
  cluster.place(0, A);
  expect((await cluster.ask(A)).ranked).toEqual([1]);
  expect((await cluster.ask(B)).ranked).toHaveLength(2);
  cluster.send('invoker-changes', { invokers: someInvokers(1) });
  expect((await cluster.ask(A)).ranked).toHaveLength(2);
});
