import { eventually } from '../../../benchmarks/support/eventually';
import { anAction, aSample, someInvokers } from '../../support/cluster';
import { getWithHeaders } from '../../support/get-with-headers';
import { WatchedCluster } from './watched-cluster';

let cluster: WatchedCluster, url: string;

const textOf = async (path) => (await fetch(url + path)).text();
const activation = async (id) => JSON.parse(await textOf(`/activations/${encodeURIComponent(id)}`));
const untilExplained = (id, words) =>
  eventually(async () => {
    const found = await activation(id);
    expect(found.explanation).toContain(words);
    return found;
  });

async function metrics() {
  const lines = (await textOf('/metrics')).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(
    lines.map((line) => line.split(/ (?=\S+$)/)).map(([series, value]) => [series, Number(value)]),
  );
}

async function start(invokers = someInvokers(3), options = {}) {
  cluster = await WatchedCluster.start(invokers);
  url = await cluster.addAgent(options);
}

afterEach(() => cluster.stop());

test('the metrics count what happened, and a scrape changes none of it', async () => {
  await start(someInvokers(3, { 1: { status: 'down' } }));
  expect(await metrics()).not.toHaveProperty('whiskrank_oldest_sample_age_seconds');
  await cluster.arrive('cold');
  await cluster.place('cold', 0);
  await cluster.finish('cold', 0, { initTime: 300 });
  await cluster.place('late', 2, { fallback: 'timeout', waitedMs: 30 });
  await cluster.client.xadd('whiskrank:events', '*', 'json', 'not JSON');
  const expected = {
    whiskrank_active: 1,
    whiskrank_guard_tripped: 0,
    whiskrank_guard_banned_namespaces: 0,
    'whiskrank_kafka_state{state="off"}': 1,
    whiskrank_answers_total: 1,
    whiskrank_placed_by_agent_total: 1,
    'whiskrank_fallbacks_total{reason="timeout"}': 1,
    'whiskrank_fallbacks_total{reason="guard"}': 0,
    'whiskrank_dropped_total{reason="bad-event"}': 1,
    whiskrank_cold_starts_total: 1,
    'whiskrank_warm_guesses_total{result="right"}': 1,
    whiskrank_decision_seconds_count: 1,
    'whiskrank_plugin_wait_seconds_bucket{le="0.0025"}': 1,
    'whiskrank_plugin_wait_seconds_bucket{le="0.05"}': 2,
    whiskrank_completion_seconds_count: 1,
    'whiskrank_invokers{status="up"}': 2,
    'whiskrank_invokers{status="down"}': 1,
    whiskrank_calls_in_flight: 1,
    whiskrank_reserved_memory_bytes: 256 * 2 ** 20,
    whiskrank_unsampled_invokers: 1,
    whiskrank_oldest_sample_age_seconds: expect.any(Number),
  };
  await eventually(async () => {
    await cluster.client.publish('whiskrank:samples', JSON.stringify(aSample(0)));
    expect(await metrics()).toMatchObject(expected);
  });
  const text = await textOf('/metrics');
  expect(text).toContain('\nwhiskrank_answers_total 1\n');
  expect(text).toMatch(
    /^whiskrank_agent_info\{.*policy="whiskrank-hold",model="[0-9a-f]{64}"\} 1$/m,
  );
  expect(text).not.toContain('guest/hello');
});

test('10,000 invokers and made-up reasons leave the scrape and the page small', async () => {
  await start(someInvokers(10_000), { policy: 'least-connections' });
  for (let call = 0; call < 200; call++) {
    await cluster.place(`call-${call}`, 9876, { fallback: `"made\nup" ${call}` });
  }
  await eventually(async () => expect((await metrics()).whiskrank_busiest_invoker_calls).toBe(200));
  expect(Object.keys(await metrics()).length).toBeLessThan(250);
  const page = await textOf('/');
  expect(page.length).toBeLessThan(50_000);
  expect(page.match(/id="invokers".*?<td[^>]*>(\d+)/s)[1]).toBe('9876');
});

test("explains a network's choice by its ranking and its inputs", async () => {
  await start(someInvokers(4, { 0: { status: 'down' } }));
  await cluster.place('first', 2);
  await cluster.finish('first', 2, { initTime: 300 });
  await cluster.arrive('a/b?');
  await cluster.place('a/b?', 2);
  await cluster.finish('a/b?', 2);
  const { decision, ending, explanation } = await untilExplained('a/b?', 'It started warm and');
  expect(explanation).toContain(
    'It went to invoker 2, the first choice of the policy whiskrank-hold.',
  );
  expect(decision.ranked.map(({ warmSlots }) => warmSlots)).toEqual([1, 0, 0]);
  expect(decision.inputs).toContainEqual({ name: 'warm', winner: 1, runnerUp: 0 });
  expect(ending.timing).toEqual({ waitMs: 7, initMs: 0, runMs: 40, statusCode: 0 });
});

test('explains a first choice that was passed over, a fallback and a shadow decision', async () => {
  await start(someInvokers(3), { policy: 'greedy' });
  await cluster.arrive('second');
  await cluster.place('second', 1);
  await cluster.place('unasked', 2, { fallback: 'breaker-open' });
  for (const invoker of [0, 1, 2]) {
    await cluster.arrive(`shadow-${invoker}`, { shadow: true });
    await cluster.place(`shadow-${invoker}`, invoker, { fallback: 'shadow' });
  }
  await untilExplained('second', "found greedy's first choice, invoker 0, unusable");
  await untilExplained('unasked', 'invoker 2, because recent questions had gone unanswered');
  await untilExplained('shadow-0', 'greedy would have chosen invoker 0 too.');
  await untilExplained('shadow-2', 'invoker 2, because WhiskRank was in shadow mode');
  expect(await metrics()).toMatchObject({
    'whiskrank_shadow_comparisons_total{result="agreed"}': 1,
    'whiskrank_shadow_comparisons_total{result="differed"}': 2,
  });
  expect(await textOf('/')).toMatch(/Agrees with OpenWhisk.{0,30}33\.3%/);
});

test('explains that a call was held', async () => {
  await start(someInvokers(1), { policy: 'hiku-hold' });
  const action = anAction();
  await cluster.place('quick', 0, { action });
  await cluster.finish('quick', 0, { initTime: 1500, duration: 1540 });
  await cluster.place('busy', 0, { action });
  await cluster.arrive('held', { action, holdWithinMs: 1000 });
  await untilExplained('held', 'It was held for');
});

test('a standby says so, and an agent without Redis is alive but not ready', async () => {
  await start(someInvokers(3), { policy: 'greedy' });
  expect(await textOf('/')).not.toContain('is a standby');
  url = await cluster.addAgent({ policy: 'greedy' });
  expect(await textOf('/')).toContain('This agent is a standby');
  expect((await metrics()).whiskrank_active).toBe(0);
  await cluster.redis.stop();
  await eventually(async () => expect((await fetch(`${url}/ready`)).status).toBe(503));
  expect((await fetch(`${url}/health`)).status).toBe(200);
  expect((await metrics()).whiskrank_ready).toBe(0);
  expect(await textOf('/')).toContain('This agent is not ready');
});

test('a bad request gets an error', async () => {
  await start(someInvokers(3), { policy: 'greedy' });
  for (const path of ['/activations/unknown', '/activations/', '/activations/%E0%', '//', '/x']) {
    const response = await fetch(url + path);
    expect([response.status, await response.json()]).toEqual([404, { error: expect.any(String) }]);
  }
  expect((await fetch(`${url}/metrics`, { method: 'POST' })).status).toBe(405);
});

test('a foreign Host gets the probes and nothing else', async () => {
  await start(someInvokers(3), { policy: 'greedy' });
  const paths = ['/', '/status', '/metrics', '/activations/a', '/workflows/a', '/health', '/ready'];
  const statuses = (...headers) =>
    Promise.all(
      paths.map(
        async (path) => (await getWithHeaders(+new URL(url).port, path, ...headers)).status,
      ),
    );
  const served = [200, 200, 200, 404, 404, 200, 200];
  expect(await statuses()).toEqual(served);
  expect(await statuses('Host: agent:9464')).toEqual(served);
  expect(await statuses('Host: rebind.example:9464', 'X-Forwarded-Host: localhost')).toEqual([
    403, 403, 403, 403, 403, 200, 200,
  ]);
  expect(JSON.parse(await textOf('/status')).counters.dropped['foreign-host']).toBe(5);
});
