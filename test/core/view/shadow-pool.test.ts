import { restoreCheckpoint } from '../../../core/view/checkpoint';
import { takeCheckpoint } from '../../support/checkpoint';
import { ClusterView } from '../../../core/view/cluster-view';
import { HiddenCluster, someActions } from '../../support/hidden-pools';

const MINUTE_MS = 60_000;
const lifetimeOf = (cluster, id = 0) => cluster.invoker(id).pool.lifetime;

test('with the default timeout and no stem cells, a full invoker is never guessed wrongly', () => {
  const cluster = new HiddenCluster({ memoryMb: 2048 });
  cluster.runAtRandom(someActions(14, [128, 256, 512]), 500, 20_000);
  expect(cluster.starts.filter(({ cold }) => cold).length).toBeGreaterThan(100);
  expect(cluster.wrongGuesses()).toBe(0);
  expect(cluster.invoker(0).pool.stemCellMb).toBe(0);
});

test('the memory of stem cells is learned, and wrong guesses then stop', () => {
  const cluster = new HiddenCluster({ memoryMb: 2048, stemCellMb: 512 });
  cluster.runAtRandom(someActions(10), 400, 2000);
  expect(cluster.invoker(0).pool.stemCellMb).toBeGreaterThan(256);
  expect(cluster.invoker(0).pool.stemCellMb).toBeLessThanOrEqual(512);
  expect(cluster.wrongGuesses(300)).toBe(0);
  const { view, truth } = cluster.idleNames();
  expect(view).toEqual(truth);
});

test('one container that vanishes from a full invoker does not set off a chain of wrong guesses', () => {
  const cluster = new HiddenCluster({ memoryMb: 1024 });
  const actions = someActions(6);
  cluster.runAtRandom(actions, 50, 2000);
  cluster.pools[0].containers.pop();
  cluster.runAtRandom(actions, 300, 2000, 2);
  expect(cluster.wrongGuesses()).toBeLessThanOrEqual(4);
  expect(cluster.wrongGuesses(250)).toBe(0);
});

test.each([
  ['raised to an hour', 60 * MINUTE_MS, 3 * MINUTE_MS],
  ['lowered to 70 s', 70_000, 10_000],
])('an idle timeout that was %s is learned', (_, lifetimeMs, meanGapMs) => {
  const cluster = new HiddenCluster({ memoryMb: 8192, lifetimeMs });
  cluster.runAtRandom(someActions(6), 600, meanGapMs);
  expect(lifetimeOf(cluster).ms / lifetimeMs).toBeCloseTo(1, 0.5);
  expect(cluster.wrongGuesses(300)).toBeLessThanOrEqual(6);
  expect(lifetimeOf(cluster).reusesContainers).toBe(true);
});

test.each([
  ['at once', 0],
  ['when they are paused', 10_000],
])('an invoker whose containers vanish %s is known not to reuse them', (_, lifetimeMs) => {
  const cluster = new HiddenCluster({ count: 2, memoryMb: 8192, lifetimeMs });
  cluster.runAtRandom(someActions(4), 100, 20_000);
  expect([0, 1].map((id) => lifetimeOf(cluster, id).reusesContainers)).toEqual([false, true]);
  expect(lifetimeOf(cluster, 1).ms).toBe(610_000);
});

test('a checkpoint keeps the learned timeout and stem cells', () => {
  const cluster = new HiddenCluster({ memoryMb: 2048, stemCellMb: 512, lifetimeMs: 3_600_000 });
  cluster.runAtRandom(someActions(8), 100, 2000);
  cluster.runAtRandom(someActions(4), 100, 4 * MINUTE_MS);
  const view = new ClusterView();
  restoreCheckpoint(view, takeCheckpoint(cluster.view, '1-0', cluster.nowMs));
  const learned = ({ pool }) => [pool.stemCellMb, pool.lifetime.ms];
  expect(learned(view.invokers.get(0))).toEqual(learned(cluster.invoker(0)));
  expect(learned(view.invokers.get(0))[0]).toBeGreaterThan(0);
  expect(learned(view.invokers.get(0))[1]).toBeGreaterThan(30 * MINUTE_MS);
});

describe.each([
  ['falls silent', { silent: true }],
  ['is listed as down', { status: 'down' }],
])('an invoker with four idle containers that %s for a while', (_, absence) => {
  const actions = someActions(4);

  function afterAbsence(hasRestarted) {
    const cluster = new HiddenCluster();
    for (const action of actions) cluster.run(action);
    const [info] = cluster.view.invokers.lists()[0].invokers;
    cluster.send('invoker-changes', { invokers: [{ ...info, ...absence }] });
    cluster.pass(5000);
    if (hasRestarted) cluster.pools[0].containers = [];
    cluster.send('invoker-changes', { invokers: [info] });
    cluster.pass(1000);
    return cluster;
  }

  test('is taken to have lost them, and teaches no timeout if it has', () => {
    const cluster = afterAbsence(true);
    expect(cluster.idleNames()).toEqual({ view: [], truth: [] });
    for (const action of actions) cluster.run(action);
    expect(cluster.wrongGuesses()).toBe(0);
    expect(lifetimeOf(cluster).ms).toBe(610_000);
  });

  test('has them all again once one call starts warm', () => {
    const cluster = afterAbsence(false);
    cluster.run(actions[1]);
    expect(cluster.idleNames().view).toEqual(actions.map(({ name }) => name));
  });
});

test('after a restart that nothing announced, one wrong guess removes the older containers', () => {
  const cluster = new HiddenCluster();
  const actions = someActions(4);
  for (const action of actions) cluster.run(action);
  cluster.pools[0].containers = [];
  cluster.pass(5000);
  cluster.run(actions[3]);
  expect(cluster.idleNames()).toEqual({ view: ['guest/f3'], truth: ['guest/f3'] });
});
