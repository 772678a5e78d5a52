import { levelTerms, stemCellOf } from '../../../core/protocol/containers';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';
import { KeptCluster } from '../../support/kept-cluster';

const [A, B, C] = ['a', 'b', 'c'].map((name) => anAction(`guest/${name}`));

/** One invoker that is full with two idle containers. The first is the dearer to keep. */
function aFullInvoker(actions = [A, B]) {
  const cluster = new ScriptedCluster(someInvokers(1, [{ memoryMb: 512 }]));
  let seq = 0;
  const tell = (change) =>
    cluster.view.apply(
      { type: 'pool', invoker: 0, epoch: 0, seq: ++seq, poolMb: 512, change },
      cluster.nowMs,
    );
  const containers = actions.map((action, index) => {
    return { container: index + 1, action, sinceUseMs: 0, idleMs: 0, isReady: true };
  });
  tell({ is: 'listed', containers, keeper: 'whiskrank' });
  cluster.invoker(0).containers.forEach((one, index) => (one.terms = levelTerms(-index, Infinity)));
  const held = () =>
    cluster
      .invoker(0)
      .containers.map(({ id, action, activeCalls }) => `${id}:${action.name.at(-1)}${activeCalls}`)
      .sort();
  return { cluster, tell, held };
}

test('a report takes the place of what was inferred', () => {
  const { cluster, held } = aFullInvoker();
  expect(held()).toEqual(['1:a0', '2:b0']);
  expect(cluster.invoker(0).victimsFor(C)).toMatchObject([{ id: 1 }]);
});

test('a victim that was wrongly guessed is back once the start is reported', () => {
  const { cluster, tell, held } = aFullInvoker();
  const { callId } = cluster.place(0, C);
  expect(held()).toEqual(['2:b0', 'undefined:c1']);
  tell({ is: 'gone', container: 2, loss: 'evicted' });
  tell({ is: 'started', container: 3, action: C, callId });
  expect(held()).toEqual(['1:a0', '3:c1']);
});

test('a cold start that is never reported leaves nothing behind', () => {
  const { cluster, held } = aFullInvoker();
  cluster.warm(0, C);
  expect(held()).toEqual(['1:a0', '2:b0']);
});

test('a call whose container went just before it came gets the new one', () => {
  const { cluster, tell, held } = aFullInvoker();
  const call = cluster.place(0, A);
  tell({ is: 'gone', container: 1, loss: 'expired' });
  tell({ is: 'started', container: 3, action: A, callId: call.callId });
  expect(held()).toEqual(['2:b0', '3:a1']);
  cluster.complete(call);
  expect(held()).toEqual(['2:b0', '3:a0']);
});

test('the eviction of a container that seemed busy shows that its twin has the call', () => {
  const { cluster, tell, held } = aFullInvoker([A, A]);
  cluster.place(0, A);
  expect(held()).toEqual(['1:a1', '2:a0']);
  tell({ is: 'gone', container: 1, loss: 'evicted' });
  expect(held()).toEqual(['2:a1']);
});

test('a prepared container is warm only once it is ready', () => {
  const { cluster, tell } = aFullInvoker([A]);
  tell({ is: 'preparing', container: 2, action: B });
  expect(cluster.invoker(0).warmSlots(B)).toBe(0);
  tell({ is: 'ready', container: 2 });
  expect(cluster.invoker(0).warmSlots(B)).toBe(1);
});

test('a victim is back even if another call shares the container that was wrongly guessed', () => {
  const { cluster, held } = aFullInvoker();
  const shared = { ...C, maxConcurrent: 2 };
  const calls = [cluster.place(0, shared), cluster.place(0, shared)];
  for (const call of calls) cluster.complete(call);
  expect(held()).toEqual(['1:a0', '2:b0']);
});

test("a silent invoker's containers count for nothing", () => {
  const { cluster } = aFullInvoker();
  expect(cluster.view.demands.containersOf(A)).toBe(1);
  cluster.send('invokers', { invokers: someInvokers(1, [{ status: 'down' }]) });
  expect(cluster.view.demands.containersOf(A)).toBe(0);
});

describe('between the inferred pool and the reported one', () => {
  const listed = (container, action) => ({
    container,
    action,
    sinceUseMs: 0,
    idleMs: 0,
    isReady: true,
  });

  test('a gap asks for a listing, and the view meanwhile infers from what it knew', () => {
    const cluster = new KeptCluster();
    cluster.call(0, A);
    const running = cluster.begin(0, B);
    const afterGap = { type: 'pool', invoker: 0, epoch: 0, seq: 99, change: { is: 'alive' } };
    const commands = [0, 1].map(() => cluster.scheduler.handle(afterGap, cluster.nowMs));
    expect(commands).toEqual([[{ type: 'request-listing', invoker: 0 }], []]);
    const warmSlots = () => [A, B].map((action) => cluster.invoker(0).warmSlots(action));
    expect([cluster.invoker(0).reported, warmSlots()]).toEqual([undefined, [1, 0]]);
    cluster.list(0, [listed(2, B)]);
    expect(warmSlots()).toEqual([0, 0]);
    cluster.complete(running);
    expect([warmSlots(), cluster.view.demands.containersOf(A)]).toEqual([[0, 1], 0]);
  });

  test('an invoker that stops reporting is inferred again, and takes no command', () => {
    const cluster = new KeptCluster();
    cluster.call(0, A);
    cluster.pass(16_000);
    cluster.commands.length = 0;
    cluster.warm(0, B);
    expect([cluster.invoker(0).warmSlots(A), cluster.commands]).toEqual([1, []]);
  });

  test('a stem cell serves only its own runtime', () => {
    const cluster = new KeptCluster();
    const cells = [1, 2, 3, 4, 5, 6, 7, 8].map((id) =>
      listed(id, stemCellOf({ memoryMb: 256, kind: 'go:1' })),
    );
    cluster.list(0, cells);
    cluster.wait(2);
    const victimsOf = (kind) => cluster.invoker(0).victimsFor({ ...A, kind }).length;
    expect([victimsOf('go:1'), victimsOf('nodejs:20')]).toEqual([0, 1]);
  });
});
