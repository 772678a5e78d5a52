import { HEURISTICS } from '../../../core/registry/policies';
import { Random } from '../../../lib/random';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

function clusterUnder(name, invokers = someInvokers(3)) {
  const policy = HEURISTICS.find((heuristic) => heuristic.name === name).create(new Random(1));
  return new ScriptedCluster(invokers, policy);
}

async function placements(cluster, count, action = anAction()) {
  const invokers = [];
  while (invokers.length < count) invokers.push(await cluster.dispatch(action));
  return invokers;
}

test.each([
  ['round-robin', [0, 1, 2, 0, 1, 2]],
  ['least-connections', [0, 1, 2, 0, 1, 2]],
  ['greedy', [0, 0, 1, 1, 2, 2]],
])('%s spreads six calls of half an invoker each as %j', async (name, expected) => {
  const action = anAction('guest/big', { memoryMb: 1024 });
  expect(await placements(clusterUnder(name), 6, action)).toEqual(expected);
});

test.each(HEURISTICS.map(({ name }) => name))('%s ranks only usable invokers', async (name) => {
  const statuses = { 0: { status: 'down' }, 2: { status: 'unresponsive' }, 4: { managed: false } };
  const cluster = clusterUnder(name, someInvokers(5, statuses));
  expect(new Set(await placements(cluster, 40))).toEqual(new Set([1, 3]));
  expect((await cluster.ask()).ranked.toSorted()).toEqual([1, 3]);
});

test('round-robin ignores load, and least-connections follows it', async () => {
  const [cyclic, least] = [clusterUnder('round-robin'), clusterUnder('least-connections')];
  for (const invoker of [0, 0, 1]) [cyclic, least].forEach((cluster) => cluster.place(invoker));
  expect((await cyclic.ask()).ranked).toEqual([0, 1, 2]);
  expect((await least.ask()).ranked).toEqual([2, 1, 0]);
});

test('static-rank weighs its terms as in equation 1', async () => {
  const cluster = clusterUnder('static-rank');
  const strained = { cpu_idle: 1000, memory_free: 500, disk_read_time: 500, cpu_load_avg: 4 };
  for (const sample of [aSample(0), aSample(1, strained), aSample(2)]) {
    cluster.view.apply(sample, 0);
  }
  cluster.warm(2);
  cluster.place(2, anAction('guest/other', { memoryMb: 1024 }));
  const { scoring } = await cluster.ask();
  expect(scoring.scores).toEqual([
    2 + 1.5 + 1 + 1 + 1 + 0 + 3,
    0.5 + 0.75 + 0.5 + 1 + 0.5 + 0 + 3,
    2 + 1.5 + 1 + 1 + 1 + 1 + 1.5,
  ]);
});
