import fc from 'fast-check';
import { PAPER_FEATURES } from '../../../core/features/paper-features';
import { NetworkPolicy } from '../../../core/policies/network';
import { HOST_METRIC_NAMES } from '../../../core/protocol/host-sample';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const { featureNames } = PAPER_FEATURES;

function newCluster(invokers = someInvokers(3)) {
  const indifferent = { score: async (_, rows) => new Float32Array(rows) };
  return new ScriptedCluster(invokers, new NetworkPolicy(PAPER_FEATURES, indifferent));
}

async function rowsOf(cluster) {
  const { features, scores } = (await cluster.ask()).scoring;
  return Array.from(scores, (_, row) =>
    Object.fromEntries(featureNames.map((name, column) => [name, features[26 * row + column]])),
  );
}

test("a row has the paper's 26 inputs, on the documented scales", async () => {
  const cluster = newCluster();
  const call = cluster.place(0);
  cluster.pass(2000);
  cluster.complete(call);
  cluster.report(call, { waitMs: 500, initMs: 1500 });
  cluster.place(0, anAction('guest/other', { memoryMb: 512 }));
  cluster.view.apply(aSample(0, { cpu_user: 3000, cpu_idle: 1000, cpu_load_avg: 8 }), 2000);
  expect(featureNames).toHaveLength(26);
  expect((await rowsOf(cluster))[0]).toMatchObject({
    cpu_user: 0.75,
    cpu_idle: 0.25,
    cpu_load_avg: Math.fround(Math.log(3)),
    avail_memory: 0.75,
    inflight_invocations: Math.fround(Math.log(2)),
    warm_infrastructures: Math.fround(Math.log(2)),
    requested_memory: 0.25,
    init_time: Math.fround(Math.log(3)),
  });
});

test.each(HOST_METRIC_NAMES)('%s reaches its own column and no other', async (name) => {
  const cluster = newCluster(someInvokers(1));
  cluster.view.apply(aSample(0, { cpu_idle: 0, memory_free: 0, [name]: 500 }), 0);
  const [row] = await rowsOf(cluster);
  expect(HOST_METRIC_NAMES.filter((column) => row[column] !== 0)).toEqual([name]);
});

test("a stale sample is replaced by the others' mean, and no sample by an idle host", async () => {
  const cluster = newCluster();
  expect((await rowsOf(cluster)).map((row) => row.cpu_idle)).toEqual([1, 1, 1]);
  cluster.view.apply(aSample(2, { cpu_idle: 4000 }), 0);
  cluster.pass(3001);
  cluster.view.apply(aSample(0, { cpu_idle: 0 }), cluster.nowMs);
  cluster.view.apply(aSample(1, { cpu_idle: 2000 }), cluster.nowMs);
  expect((await rowsOf(cluster)).map((row) => row.cpu_idle)).toEqual([0, 0.5, 0.25]);
});

test('any sample gives finite inputs of a moderate size', () =>
  fc.assert(
    fc.asyncProperty(fc.double({ min: 0, max: 1e15, noNaN: true }), async (value) => {
      const cluster = newCluster(someInvokers(1, { 0: { memoryMb: 256 } }));
      const metrics = Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, value]));
      cluster.view.apply(aSample(0, metrics), 0);
      const [row] = await rowsOf(cluster);
      expect(Object.values(row).every((input) => Math.abs(input) < 40)).toBe(true);
    }),
    { seed: 1, numRuns: 50 },
  ));

test("a metric that a collector could not read gets the others' mean, not 0", async () => {
  const cluster = newCluster();
  cluster.view.apply(aSample(0, { cpu_idle: 4000 }), 0);
  cluster.view.apply(aSample(1, { cpu_idle: 2000 }), 0);
  cluster.view.apply(
    { ...aSample(2, { cpu_idle: 0, memory_free: 250 }), missing: ['cpu_idle'] },
    0,
  );
  expect((await rowsOf(cluster))[2]).toMatchObject({ cpu_idle: 0.75, memory_free: 0.25 });
});
