import { WHISKRANK_FEATURES } from '../../core/features/whiskrank-features';
import { EarliestFinish } from '../../core/policies/earliest-finish';
import { RoundRobin } from '../../core/policies/round-robin';
import { Reads } from '../../core/view/reads';
import { Random } from '../../lib/random';
import { mean, sum } from '../../lib/statistics';
import { Episode } from '../../simulator/episode';
import { builtInScenarioNames, loadScenario } from '../../workloads/load-scenario';
import { drawRandomised, RANDOMISED_SHAPE } from '../../workloads/randomised';
import { scenarioSchema } from '../../workloads/scenario';
import { openWindows, openWorkloadSource } from '../../workloads/workload-source';

const PLAIN = { count: 1, cores: 4, memoryMb: 2048 };
const SPEC = { name: 'f', memoryMb: 256, runMs: 1000, createMs: 500, initMs: 500, threads: 4 };
const BASE = {
  version: 1,
  name: 'test',
  invokers: [PLAIN],
  functions: [{ ...SPEC, variation: 0 }],
  traffic: { windowMinutes: 60, msPerMinute: 1000, calls: { min: 10, max: 20 } },
};

async function simulate(invokers, timesMs, policy = new RoundRobin()) {
  const cluster = scenarioSchema.parse({ ...BASE, invokers, platform: { pluginMs: 0 } });
  const arrivals = timesMs.map((atMs) => ({ atMs, functionIndex: 0 }));
  const events = [];
  const simulation = new Episode({
    cluster,
    workload: { functions: cluster.functions, arrivals },
    policy,
    random: new Random(1),
    onEvent: (event, atMs) => events.push({ ...event, atMs }),
  });
  return { calls: await simulation.run(), events, view: simulation.view };
}

const every = (gapMs, count) => Array.from({ length: count }, (_, index) => gapMs * index);
const sampling = () => Object.assign(new RoundRobin(), { reads: Reads.Work });

test('a faster invoker takes less time, and the view learns by how much', async () => {
  const { calls, view } = await simulate(
    [PLAIN, { ...PLAIN, speed: 2 }],
    every(3000, 200),
    sampling(),
  );
  expect(calls.slice(2, 4).map(({ fctMs }) => Math.round(fctMs))).toEqual([1015, 515]);
  const paceRatio = view.invokers.get(0).work.pace / view.invokers.get(1).work.pace;
  expect(Math.abs(paceRatio - 2)).toBeLessThan(0.3);
});

test('outside load slows calls, and shows in the samples alone', async () => {
  const outsideLoad = { cores: 3, meanOnMs: 3_600_000, meanOffMs: 100 };
  const { calls, view } = await simulate([{ ...PLAIN, outsideLoad }], every(20_000, 3), sampling());
  expect(calls[1].fctMs).toBeCloseTo(15 + 48 + 4000, 0);
  const { swingThreads, outsideThreads } = view.invokers.get(0).work.host;
  expect(swingThreads).toBeCloseTo(3, 1);
  // The last call has only just ended, and samples taken during a call are ambiguous.
  expect(outsideThreads).toBeGreaterThan(2);
});

test('the view takes contention out of the times that it learns', async () => {
  const threeAtOnce = every(8000, 40).flatMap((atMs) => [atMs, atMs, atMs]);
  const { events, view } = await simulate([PLAIN], threeAtOnce, sampling());
  const { name } = events.find(({ action }) => action).action;
  expect(view.profiles.get(name).runMs).toBeCloseTo(3000, -2);
  const aloneMs = view.demands.of(name).runMs.value * view.invokers.get(0).work.pace;
  expect(Math.abs(aloneMs - 1000)).toBeLessThan(200);
});

test('the delays that calls cause add up to the delays that they suffer', async () => {
  const { calls } = await simulate([PLAIN], [0, 300, 700, 800]);
  const sufferedMs = sum(calls.map(({ fctMs }) => fctMs - 2015));
  expect(sufferedMs).toBeGreaterThan(1000);
  expect(sum(calls.map(({ causedDelayMs }) => causedDelayMs))).toBeCloseTo(sufferedMs, 3);
});

test('an invoker gets calls only while it is up, at the same times under any policy', async () => {
  const outages = { status: 'down', meanOnMs: 5000, meanOffMs: 5000 };
  const invokers = [PLAIN, { ...PLAIN, outages }, { ...PLAIN, joinsAtMs: 50_000 }];
  const { events } = await simulate(invokers, every(1000, 100));
  let statuses;
  const used = new Set();
  for (const event of events) {
    if (event.type === 'invokers') statuses = event.invokers.map(({ status }) => status);
    if (event.type !== 'placed') continue;
    expect(statuses[event.invoker]).toBe('up');
    used.add(event.invoker);
  }
  expect(used.size).toBe(3);
  const lists = (all) =>
    all.filter((e) => e.type === 'invokers' && e.atMs < 99_000).map((e) => e.atMs);
  const policy = new EarliestFinish({ causedWeight: 1, coldPenalty: 0 });
  expect(lists(events).length).toBeGreaterThan(10);
  expect(lists((await simulate(invokers, every(1000, 100), policy)).events)).toEqual(lists(events));
});

test.each([
  [{ invokers: [{ ...PLAIN, joinsAtMs: 5 }] }, /one group must be up throughout/],
  [{ functions: [] }, /list at least one/],
  [{ tenants: 10_000, functions: [SPEC, { ...SPEC, name: 'g' }] }, /at most 10000 functions/],
])('a scenario with %j is refused', (change, message) => {
  expect(scenarioSchema.safeParse({ ...BASE, ...change }).error.message).toMatch(message);
});

test('in every built-in scenario each tenant has its own functions and traffic', async () => {
  for (const name of await builtInScenarioNames()) {
    if (name.startsWith('service')) continue;
    const scenario = await loadScenario(name);
    const { functions, arrivals } = (await openWorkloadSource(scenario)).draw(1, 0);
    const each = { herofake: 3, darly: 5 }[name] ?? 10;
    expect(new Set(functions.map((spec) => spec.name)).size).toBe(each * scenario.tenants);
    expect(arrivals.length / scenario.tenants).toBeGreaterThanOrEqual(scenario.traffic.calls.min);
    expect(arrivals.length / scenario.tenants).toBeLessThanOrEqual(scenario.traffic.calls.max);
  }
});

test("on randomised clusters the network's inputs are finite and of a moderate size", async () => {
  const { windows } = await openWindows(RANDOMISED_SHAPE);
  let largest = 0;
  for (let seed = 0; seed < 25; seed++) {
    const { scenario, workload } = drawRandomised(windows, new Random(seed));
    const score = (request) => {
      largest = Math.max(largest, ...WHISKRANK_FEATURES.extract(request).map(Math.abs));
      return { scores: request.candidates.map(({ callsInFlight }) => -callsInFlight) };
    };
    const policy = { reads: Reads.Work, score };
    const calls = await new Episode({
      cluster: scenario,
      workload,
      policy,
      random: new Random(seed),
    }).run();
    expect(mean(calls.map(({ fctMs }) => fctMs))).toBeGreaterThan(0);
  }
  expect(largest).toBeLessThan(15);
});
