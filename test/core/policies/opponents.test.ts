import { ChRlu } from '../../../core/policies/ch-rlu';
import { EarliestFinish } from '../../../core/policies/earliest-finish';
import { Hermod } from '../../../core/policies/hermod';
import { Hiku } from '../../../core/policies/hiku';
import { estimatePlacement } from '../../../core/policies/placement-estimate';
import { PowerOfTwo } from '../../../core/policies/power-of-two';
import { Random } from '../../../lib/random';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const other = anAction('guest/other', { memoryMb: 128 });

/** Each invoker is [calls in flight, whether it has a warm container]. */
function clusterOf(policy, invokers) {
  const cluster = new ScriptedCluster(someInvokers(invokers.length), policy);
  invokers.forEach(([calls, isWarm], id) => {
    cluster.view.apply(aSample(id), 0);
    if (isWarm) cluster.warm(id);
    for (let call = 0; call < calls; call++) cluster.place(id, other);
  });
  return cluster;
}

test('hiku ranks warm before cold, and each by fewest calls', async () => {
  const cluster = clusterOf(new Hiku(new Random(1)), [[1], [5, true], [0], [3, true]]);
  expect((await cluster.ask()).ranked).toEqual([3, 1, 2, 0]);
});

test('hermod packs while a core is free, then takes the least loaded, warm first', async () => {
  const invokers = [[5, true], [0], [4], [0, true], [1], [3, true], [4, true]];
  const cluster = clusterOf(new Hermod({ callsPerCore: 1 }), invokers);
  expect((await cluster.ask()).ranked).toEqual([5, 4, 3, 1, 6, 2, 0]);
});

test('power-of-two never takes the busiest, and sometimes misses the idlest', async () => {
  const policy = new PowerOfTwo(new Random(1));
  const chosen = new Set();
  for (let draw = 0; draw < 30; draw++) {
    chosen.add((await clusterOf(policy, [[2], [0], [1]]).ask()).ranked[0]);
  }
  expect(chosen).toEqual(new Set([1, 2]));
});

// The home of guest/hello among ten invokers is 9, and the ring goes on to 0.
test.each([
  ['its home', [], 9],
  ['the next on the ring when its home is loaded', [9], 0],
  ['the least loaded when the whole chain is', [9, 0], 4],
])('ch-rlu takes %s', async (_, loaded, expected) => {
  const policy = new ChRlu({ bound: 1, maxBound: 1, chainLength: 2 }, new Random(1));
  const cluster = clusterOf(
    policy,
    Array.from({ length: 10 }, (_, id) => [id === 4 ? 0 : 1]),
  );
  for (const id of loaded) cluster.view.apply(aSample(id, { cpu_load_avg: 12 }), 0);
  expect((await cluster.ask()).ranked[0]).toBe(expected);
});

test('earliest-finish weighs a cold start against sharing the cores', async () => {
  const settings = { causedWeight: 1, coldPenalty: 0 };
  const best = async (calls) =>
    (await clusterOf(new EarliestFinish(settings), [[0], [calls, true]]).ask()).ranked[0];
  expect([await best(1), await best(12)]).toEqual([1, 0]);
});

test('an estimate has its hand-worked times', async () => {
  // With nothing known, a run is 1 s on 2 threads, and start-up 1.5 s on one.
  const cluster = clusterOf(new Hiku(new Random(1)), [[0], [0]]);
  [cluster.place(1), cluster.place(1)].forEach((call) => cluster.complete(call));
  cluster.view.apply({ ...aSample(1, { cpu_idle: 2000 }), cores: 2 }, 0);
  cluster.place(1);
  const request = { action: anAction(), demand: cluster.view.demands.of('guest/hello'), nowMs: 0 };
  const estimates = [0, 1].map((id) => estimatePlacement(cluster.invoker(id), request));
  expect(estimates).toMatchObject([
    { warm: false, ownMs: expect.closeTo(2500), causedMs: 0 },
    { warm: true, ownMs: expect.closeTo(2000), causedMs: expect.closeTo(1000) },
  ]);
});
