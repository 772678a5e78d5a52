import { anAction, someInvokers } from '../../support/cluster';
import { KeptCluster } from '../../support/kept-cluster';

const [A, B] = ['a', 'b'].map((name) => anAction(`guest/${name}`));

function aSettledCluster(keeper = 'whiskrank-prepare') {
  const cluster = new KeptCluster(`${keeper}:stemCellWorth=0`);
  cluster.wait(125);
  return cluster;
}

function drainFirst(cluster) {
  cluster.commands.length = 0;
  cluster.send('invoker-changes', { invokers: someInvokers(1, [{ drain: 'leaving' }]) });
  cluster.wait(1);
  return cluster.commands.filter(({ reason }) => reason === 'drain');
}

const actionsLeft = (cluster) => cluster.keeping.actionsLeftOn(cluster.invoker(0));

test('an action with no other container is prepared elsewhere, and is left until that is ready', () => {
  const cluster = aSettledCluster();
  cluster.call(0, A);
  cluster.call(0, B);
  cluster.call(1, B);
  cluster.wait(6);
  expect(drainFirst(cluster)).toMatchObject([{ invoker: 1, action: A }]);
  cluster.tell(1, { is: 'preparing', container: 99, action: A, reason: 'drain' });
  cluster.wait(2);
  expect(actionsLeft(cluster)).toBe(1);
  cluster.tell(1, { is: 'ready', container: 99 });
  cluster.wait(1);
  expect(actionsLeft(cluster)).toBe(0);
});

test('each container that is in use is replaced', () => {
  const cluster = aSettledCluster();
  [0, 0, 1].forEach((invoker) => cluster.begin(invoker, A));
  expect(drainFirst(cluster).map(({ invoker }) => invoker)).toEqual([1, 1]);
});

test('an action that may not be prepared is left to start cold', () => {
  const cluster = aSettledCluster('whiskrank');
  cluster.call(0, A);
  expect(drainFirst(cluster)).toEqual([]);
  expect(actionsLeft(cluster)).toBe(0);
});

test('a drain does not wait for an action that has no room elsewhere', () => {
  const cluster = aSettledCluster();
  cluster.call(0, A);
  cluster.begin(1, { ...B, memoryMb: 2048 });
  expect(drainFirst(cluster)).toEqual([]);
  expect(actionsLeft(cluster)).toBe(0);
});
