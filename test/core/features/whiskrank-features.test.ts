import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { WHISKRANK_44_FEATURES } from '../../../core/features/whiskrank-features';
import { Reads } from '../../../core/view/reads';
import { Random } from '../../../lib/random';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const WIDTH = WHISKRANK_44_FEATURES.featureNames.length;

/** The rows for a call that finds each second invoker busy with its function. */
async function rowsOf({ name = 'guest/a', scale = 1, copies = 1 }) {
  let features;
  const score = (request) => {
    features = WHISKRANK_44_FEATURES.extract(request);
    return { scores: request.candidates.map(() => 0) };
  };
  const cluster = new ScriptedCluster(someInvokers(2 * copies), { reads: Reads.Work, score });
  const action = anAction(name);
  const estimate = (value) => ({ count: 5, value: scale * value });
  cluster.view.demands.restore({
    typical: { runMs: 700 * scale, startMs: 900 * scale, threads: 2 },
    functions: [
      { name, runMs: estimate(1000), startMs: estimate(2000), threads: 4, threadsVariance: 0 },
    ],
  });
  for (let copy = 0; copy < copies; copy++) cluster.place(2 * copy, action);
  cluster.nowMs = 2500 * scale;
  await cluster.ask(action);
  return Array.from(features.subarray(0, 2 * WIDTH));
}

const closeTo = (values) => values.map((value) => expect.closeTo(value, 4));

test("the inputs depend on neither the function's name nor the time scale", async () => {
  const rows = await rowsOf({});
  expect(rows.slice(0, WIDTH)).not.toEqual(rows.slice(WIDTH));
  expect(await rowsOf({ name: 'other/b' })).toEqual(rows);
  expect(await rowsOf({ scale: 20 })).toEqual(closeTo(rows));
});

test('on a cluster four times the size only the traffic for each container differs', async () => {
  const ofTraffic = ['attracted_load', 'container_use'];
  const without = (rows) =>
    rows.filter((_, at) => !ofTraffic.includes(WHISKRANK_44_FEATURES.featureNames[at % WIDTH]));
  expect(without(await rowsOf({ copies: 4 }))).toEqual(closeTo(without(await rowsOf({}))));
});

describe.each([
  ['no collector', () => {}],
  [
    'stale samples that call the busy invoker idle',
    (cluster) => {
      cluster.view.apply(aSample(0), 0);
      cluster.view.apply(aSample(1, { cpu_idle: 3600 }), 0);
      cluster.pass(60_000);
    },
  ],
])('the shipped model, with %s and a function that it has never seen,', (_, prepare) => {
  async function newCluster() {
    const policy = (await resolvePolicy('whiskrank')).create(new Random(1));
    const cluster = new ScriptedCluster(someInvokers(2), policy);
    prepare(cluster);
    return cluster;
  }

  test('avoids the busy invoker', async () => {
    const cluster = await newCluster();
    for (let call = 0; call < 5; call++) cluster.place(0, anAction('guest/other'));
    expect((await cluster.ask()).ranked[0]).toBe(1);
  });

  test('goes back to its warm container', async () => {
    const cluster = await newCluster();
    cluster.warm(1);
    expect((await cluster.ask()).ranked[0]).toBe(1);
  });

  test('spreads a burst', async () => {
    const cluster = await newCluster();
    for (let call = 0; call < 12; call++) await cluster.ask();
    expect(Math.abs(cluster.invoker(0).callsInFlight - 6)).toBeLessThanOrEqual(2);
  });
});
