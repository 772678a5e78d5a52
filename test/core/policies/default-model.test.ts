import fc from 'fast-check';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { meanFctMs } from '../../../core/episodes/call-result';
import { openSimulation } from '../../../evaluation/open-simulation';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const IDLE = {};
const BUSY = { cpu_user: 3000, cpu_idle: 1000 };

let definition;
beforeAll(async () => (definition = await resolvePolicy('whiskrank')));

const clusterOf = (invokers) => new ScriptedCluster(invokers, definition.create());
const countsOf = (ids, invokers) =>
  Array.from({ length: invokers }, (_, id) => ids.filter((chosen) => chosen === id).length);

/** A second passes, in which each collector with metrics in `hosts` reports them. */
function passSecond(cluster, hosts) {
  hosts.forEach(
    (metrics, id) => metrics && cluster.view.apply(aSample(id, metrics), cluster.nowMs),
  );
  cluster.pass(1000);
}

describe('with outside load on three hosts of four', () => {
  /** Where one call of each of several new functions would go, had it come alone. */
  async function choicesWhenLastHostReports(metrics) {
    const cluster = clusterOf(someInvokers(4));
    passSecond(cluster, [IDLE, IDLE, IDLE, IDLE]);
    for (let second = 0; second < 5; second++) passSecond(cluster, [BUSY, BUSY, BUSY, metrics]);
    const choices = [];
    for (let call = 0; call < 12; call++)
      choices.push(await cluster.dispatch(anAction(`f${call}`)));
    return choices;
  }

  test('the idle one draws the most calls', async () => {
    const choices = await choicesWhenLastHostReports(IDLE);
    expect(choices[0]).toBe(3);
    expect(countsOf(choices, 4)[3]).toBeGreaterThan(3);
  });

  test('a frozen collector\'s last "idle" draws no more than its share', async () => {
    expect(countsOf(await choicesWhenLastHostReports(undefined), 4)[3]).toBeLessThanOrEqual(3);
  });
});

test.each([10, 1000])('a burst of 200 between two samples spreads over %i invokers', async (n) => {
  const cluster = clusterOf(someInvokers(n));
  passSecond(cluster, Array(n).fill(IDLE));
  cluster.warm(3);
  const choices = [];
  // No "placed" comes meanwhile either.
  for (let call = 0; call < 200; call++) choices.push((await cluster.ask()).ranked[0]);
  expect(Math.max(...countsOf(choices, n))).toBeLessThanOrEqual(1.5 * (200 / n) + 3);
});

test('only invokers that are up are ever ranked, whatever gaps their ids have', async () => {
  const invoker = fc.record({
    id: fc.nat(5000),
    status: fc.constantFrom('up', 'up', 'unhealthy', 'unresponsive', 'down'),
  });
  const lists = fc.uniqueArray(invoker, { selector: ({ id }) => id, maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(lists, async (list) => {
    const sorted = list.toSorted((a, b) => a.id - b.id);
    const cluster = clusterOf(someInvokers(list.length, sorted));
    // The warm ones would be the best choice.
    for (const { id, status } of list) if (status !== 'up') cluster.warm(id);
    const up = list.filter(({ status }) => status === 'up').map(({ id }) => id);
    const { ranked = [] } = await cluster.ask();
    expect(up).toEqual(expect.arrayContaining(ranked));
    expect(ranked).toHaveLength(Math.min(8, up.length));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('one hot action that fills most of a cluster gets its containers, as under stock', async () => {
  const overrides = [
    'invokers=[{count: 4, cores: 8, memoryMb: 2048}]',
    'functions=[{name: hot, memoryMb: 256, runMs: 250, createMs: 500, initMs: 100, threads: 1}]',
    'traffic={steady: true, windowMinutes: 1, msPerMinute: 30000, calls: {min: 2100, max: 2100}}',
  ];
  const { environment } = await openSimulation({ scenario: 'paper', overrides, seed: 1 });
  const meanMsOf = async (name) =>
    meanFctMs(await environment.runEpisode(await resolvePolicy(name), { workload: 0, attempt: 0 }));
  expect(await meanMsOf('whiskrank-hold')).toBeLessThan(1.08 * (await meanMsOf('hashing')));
});
