import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { freePort } from '../../adapters/network/free-ports';
import { eventually } from '../../benchmarks/support/eventually';
import { WatchedCluster } from '../agent/http/watched-cluster';
import { herdingModel } from '../support/bad-models';
import { scratchFolder } from '../support/cli';
import { anAction, aSample, someInvokers } from '../support/cluster';
import { checkQueries, promtool } from '../support/promtool';
import { aControllerReport } from '../support/reports';

const RULES = resolve('testbed/monitoring/alerts.yml');
const FIRING = 'count by (alertname) (ALERTS{alertstate="firing"})';
const scratch = scratchFolder();
let cluster: WatchedCluster, timer;

/** A real agent with three invokers, their collectors and a controller that reports. */
async function start({ agent = {}, report = {}, sampled = [0, 1, 2], invokers = {} } = {}) {
  const text = () => JSON.stringify(aControllerReport({ ...report, atMs: Date.now() }));
  cluster = await WatchedCluster.start(someInvokers(3, invokers));
  const { client } = cluster;
  const tell = () =>
    Promise.allSettled([
      report && client.hset('whiskrank:controllers', '0', text()),
      ...sampled.map((id) => client.publish('whiskrank:samples', JSON.stringify(aSample(id)))),
    ]);
  await tell();
  timer = setInterval(tell, 50);
  return cluster.addAgent({ policy: 'hiku', ...agent });
}

async function call(callId, fields = {}, ending = {}) {
  await cluster.place(callId, 0, fields);
  await cluster.finish(callId, 0, ending);
}

const scrapeOf = async (url) => (await fetch(`${url}/metrics`)).text();

function untilFiring(url, alerts, minutes = 30) {
  const expected = { [FIRING]: alerts.map((name) => `{alertname="${name}"}`) };
  return eventually(async () => {
    checkQueries(scratch, await scrapeOf(url), { minutes, rules: [RULES], expected });
  });
}

afterEach(() => (clearInterval(timer), cluster.stop()));

/** Each brings a real agent into that state, and returns its address. */
const TROUBLES = {
  async WhiskRankHasNoActiveAgent() {
    await start();
    return cluster.addAgent({ policy: 'hiku' });
  },
  WhiskRankHasNoController: () => start({ report: null }),
  async WhiskRankFallsBack() {
    const url = await start();
    await call('late', { fallback: 'timeout' });
    return url;
  },
  async WhiskRankGuardTripped() {
    writeFileSync(join(scratch, 'herding.onnx'), herdingModel());
    const url = await start({ agent: { policy: join(scratch, 'herding.onnx') } });
    for (let id = 0; id < 60; id++) await cluster.place(`herded-${id}`, 0);
    let calls = 0;
    const load = setInterval(() => void cluster.arrive(`${calls++}`), 15);
    await eventually(() => expect(cluster.agents[0].dispatcher.isGuardTripped).toBe(true)).finally(
      () => clearInterval(load),
    );
    return url;
  },
  WhiskRankSharesItsPrefix: () =>
    start({ report: { rival: { controller: '7', cluster: 'other' } } }),
  WhiskRankLacksSamples: () => start({ sampled: [0, 1] }),
  async WhiskRankLacksKafka() {
    return start({ agent: { more: { WHISKRANK_KAFKA_BROKERS: `127.0.0.1:${await freePort()}` } } });
  },
  WhiskRankIsSwitchedOff: () => start({ report: { mode: 'off' } }),
  OpenWhiskInvokerIsUnusable: () => start({ invokers: { 2: { status: 'down' } } }),
  async OpenWhiskFailsCalls() {
    const url = await start();
    await call('lost', {}, { statusCode: 3 });
    return url;
  },
  async OpenWhiskLacksMemory() {
    const url = await start({ invokers: { 0: { memoryMb: 256 } } });
    for (const [id, name] of ['a', 'b', 'a'].entries()) {
      await call(`${id}`, { action: anAction(`guest/${name}`) }, { initTime: 50 });
    }
    return url;
  },
};

test.each(parse(readFileSync(RULES, 'utf8')).groups[0].rules)('$alert fires alone', ({ alert }) =>
  TROUBLES[alert]().then((url) => untilFiring(url, [alert], /Off$/.test(alert) ? 1450 : 30)),
);

test("none fires for the roll-out's own fallbacks, or an action that crashes", async () => {
  const url = await start({ report: { mode: 'shadow' } });
  await call('crashes', { fallback: 'shadow' }, { statusCode: 2 });
  await eventually(async () => expect(await scrapeOf(url)).toContain('{fault="action"} 1'));
  await untilFiring(url, []);
});

test("the metrics pass Prometheus's lint, and every query of the dashboard has a result", async () => {
  const url = await start();
  await call('late', { fallback: 'timeout' }, { initTime: 50 });
  const { panels } = JSON.parse(readFileSync('testbed/monitoring/dashboard.json', 'utf8'));
  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  const expected = Object.fromEntries(
    queries.map((query) => {
      const filled = query.replaceAll('$job', 'whiskrank').replaceAll('$__rate_interval', '5m');
      // The comparison drops a NaN, which is what a quantile of nothing is.
      return [`count((${filled}) >= 0) > bool 0`, ['{}']];
    }),
  );
  expect(queries.length).toBeGreaterThan(10);
  await eventually(async () => {
    const scrape = await scrapeOf(url);
    promtool(['check', 'metrics'], scrape);
    checkQueries(scratch, scrape, { minutes: 10, expected });
  });
});
