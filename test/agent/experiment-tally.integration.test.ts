import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { ExperimentTally } from '../../agent/experiment-tally';
import { reportExperiment } from '../../core/experiment/report';
import { isModelWindow, MAX_WINDOWS, parseTally } from '../../core/protocol/experiment';
import { MAX_NAMES } from '../../core/protocol/experiment-blocks';
import { formatExperiment } from '../../cli/print/experiment';
import { stored as storedFile } from '../stored/stored';
import { whiskrank } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import { aCall, callsOver } from '../support/experiment';
import { startRedis } from '../support/servers/redis';

const KEY = 'whiskrank:experiment';
let server, redis, dropped;

const newTally = () =>
  new ExperimentTally(redis, KEY, { add: (reason) => dropped.push(reason) }, { offsetMs: 0 });
const stored = async () => parseTally(await redis.hgetall(KEY));
const readFields = (fields) => redis.hmget(KEY, ...fields);
const report = () => reportExperiment(readFields, Date.now());
const repeated = (count, fields) => Array(count).fill(fields);
const experiment = (...args) =>
  whiskrank(['experiment', ...args], { WHISKRANK_REDIS_URL: server.url });

async function tallyAsNewAgent(...calls) {
  const tally = newTally();
  calls.forEach((call) => tally.onSettled(call));
  await tally.flush();
}

beforeEach(async () => {
  server = await startRedis();
  redis = new Redis(server.url);
  dropped = [];
  await redis.ping();
});

afterEach(async () => {
  redis.disconnect();
  await server.stop();
});

test("successive agents add up, leaving out a window's first part and all past the cap", async () => {
  await tallyAsNewAgent(
    aCall({ window: 1, intoMs: 195, runMs: 990 }),
    aCall({ window: 1, intoMs: 205, timing: { initMs: 300 } }),
    aCall({ window: MAX_WINDOWS }),
    aCall({ experiment: undefined }),
  );
  await tallyAsNewAgent(
    aCall({ window: 1, timing: { initMs: 0 }, fallback: 'timeout' }),
    aCall({ window: 1, runMs: 40.4, acknowledgement: 'forced' }),
  );
  const counts = { calls: 3, totalFctMs: 250, timedCalls: 2, coldStarts: 1, fallbacks: 1 };
  expect(await stored()).toEqual({
    sinceMs: 5000,
    windowMs: 1000,
    lastWindow: MAX_WINDOWS,
    longestFctMs: 1000,
    windows: new Map([[1, { ...counts, failures: 1 }]]),
  });
  expect(await redis.hexists(KEY, `${MAX_WINDOWS}:calls`)).toBe(0);
});

test('a new experiment starts afresh, and late calls of the old one leave it alone', async () => {
  await tallyAsNewAgent(aCall({ window: 7 }));
  await tallyAsNewAgent(aCall(), aCall({ sinceMs: 20_000 }), aCall());
  await tallyAsNewAgent(aCall());
  const { sinceMs, lastWindow, windows } = await stored();
  expect([sinceMs, lastWindow, [...windows.keys()]]).toEqual([20_000, 0, [0]]);
  expect(windows.get(0).calls).toBe(1);
  expect(dropped).toEqual(['superseded-tally']);
});

test('calls that end while Redis is away are added when it is back', async () => {
  redis.disconnect();
  await eventually(() => expect(redis.status).toBe('end'));
  await tallyAsNewAgent(aCall());
  await redis.connect();
  await eventually(async () => expect((await stored()).windows.get(0).calls).toBe(1));
});

test('the command reports after a change of mode, until a new experiment begins', async () => {
  const runMs = (window) => (isModelWindow(window) ? 70 : 90);
  const calls = Array.from({ length: 9 }, (_, window) => aCall({ window, runMs: runMs(window) }));
  await tallyAsNewAgent(...calls);
  await redis.set('whiskrank:rollout', '{"v":1,"mode":"off"}');
  expect((await experiment()).stdout).toMatch(/-20\.0 % .*\nThe model is faster/);

  const next = { v: 1, mode: 'experiment', experiment: { sinceMs: 99_000, windowMs: 1000 } };
  await redis.set('whiskrank:rollout', JSON.stringify(next));
  const result = JSON.parse((await experiment('--json')).stdout);
  expect(result).toMatchObject({ sinceMs: 99_000, pairs: 0, verdict: 'too-few-pairs' });
});

test.each([
  [{ v: '2' }, 'another version'],
  [{ '0:calls': 'many' }, 'damaged at 0:calls'],
])('a tally with %j is refused', async (fields, words) => {
  await tallyAsNewAgent(aCall());
  await redis.hset(KEY, fields);
  await expect(stored()).rejects.toThrow(words);
});

test('a call that waited for a container being prepared is a cold start', async () => {
  const calls = [
    { timing: { initMs: 0 }, isReportedCold: true },
    { timing: { initMs: 0 }, isReportedCold: false },
    { isReportedCold: true },
  ];
  await tallyAsNewAgent(...callsOver(2, () => repeated(20, calls).flat()));
  const { model, breakdown } = await report();
  expect(model).toMatchObject({ calls: 60, timedCalls: 40, coldStarts: 20 });
  expect(breakdown.actions[0].coldStartShare.model).toBe(0.5);
});

test('the command tells whom the model helps and harms, and names stay text', async () => {
  const name = `shop/\u001b[2J"é/${'long'.repeat(200)}/pay`;
  const callsOf = (window) => [
    ...repeated(300, { runMs: isModelWindow(window) ? 40 : 90 }),
    ...repeated(60, { runMs: isModelWindow(window) ? 990 : 490, name, caller: 'shop' }),
  ];
  await tallyAsNewAgent(...callsOver(16, callsOf));
  const { breakdown } = JSON.parse((await experiment('--json')).stdout);
  expect(breakdown).toMatchObject({
    pairs: 8,
    calls: 16 * 360,
    all: { p99FctMs: { difference: expect.closeTo(1, 1), verdict: 'model-worse' } },
    namespaces: [
      { name: 'guest', calls: 4800, meanFctMs: { stock: 100, model: 50, verdict: 'model-better' } },
      { name: 'shop', p95FctMs: { verdict: 'model-worse' }, p99FctMs: { model: null } },
    ],
    actions: [{ name: 'guest/hello', coldStartShare: { verdict: 'too-few-calls' } }, { blocks: 8 }],
  });
  expect(dropped).toEqual([]);

  const text = formatExperiment(await report());
  expect(text).toMatch(/99th percentile .* \+100\.0 % .* worse/);
  expect(text).toMatch(/shop .* 500 ms → 1\.00 s .* too few calls.*\n.*960 calls .* worse \+100/);
  expect(text).toMatch(/shop\/\?\[2J.*\n.*….*long\/pay/);
  expect(text).not.toContain('\u001b');
});

test('among thousands of names the busiest are found, and the hash stays small', async () => {
  const callsOf = (window) =>
    Array.from({ length: 600 }, (_, at) => {
      const isBusy = window >= 2 && at >= 500;
      const caller = isBusy ? 'latecomer' : `tenant-${window}-${at}`;
      return { caller, name: `${caller}/run` };
    });
  await tallyAsNewAgent(...callsOver(12, callsOf));
  const { namespaces, actions } = (await report()).breakdown;
  // It is first busy in the second block, and so gets its place in the third.
  expect(namespaces[0]).toMatchObject({ name: 'latecomer', blocks: 4, calls: 800 });
  expect(actions[0].name).toBe('latecomer/run');
  const fieldsPerBlock = 2 + 2 * (1 + 2 * MAX_NAMES);
  expect(await redis.hlen(KEY)).toBeLessThanOrEqual(5 + 13 * 6 + 7 * fieldsPerBlock);
});

test('an agent that takes over within a block goes on with its names', async () => {
  const callsBy = (prefix, window) =>
    Array.from({ length: MAX_NAMES }, (_, at) => aCall({ window, caller: `${prefix}-${at}` }));
  await tallyAsNewAgent(...callsBy('first', 0));
  const next = newTally();
  callsBy('second', 0).forEach((call) => next.onSettled(call));
  await next.flush();
  [...callsBy('second', 1), ...callsBy('first', 1).reverse(), aCall({ window: 2 })].forEach(
    (call) => next.onSettled(call),
  );
  await next.flush();
  const { calls, namespaces } = (await report()).breakdown;
  expect(calls).toBe(4 * MAX_NAMES);
  expect(namespaces.map(({ name, calls }) => [name, calls])).toEqual(
    Array.from({ length: MAX_NAMES }, (_, at) => [`first-${at}`, 2]),
  );
});

test('the last flush waits for a write that is under way', async () => {
  const tally = newTally();
  tally.onSettled(aCall());
  void tally.flush();
  await Promise.resolve();
  await tally.flush();
  expect(await redis.hexists(KEY, 'block:0:action:0:stock')).toBe(1);
});

test('an experiment that the first release began goes on, without its lopsided block', async () => {
  const old = JSON.parse(readFileSync(storedFile('redis.json'), 'utf8')).hashes[KEY];
  await redis.hset(KEY, old);
  const [sinceMs, windowMs] = [Number(old.sinceMs), Number(old.windowMs)];
  const callIn = (window) => {
    const call = aCall({ sinceMs: sinceMs + (window + 0.5) * windowMs });
    return { ...call, experiment: { sinceMs, windowMs, window } };
  };
  const reportLater = () => reportExperiment(readFields, sinceMs + 20 * windowMs);
  await tallyAsNewAgent(...[0, 1, 2].map(callIn));
  const early = await reportLater();
  expect(early).toMatchObject({ pairs: 1, stock: { calls: 4, coldStarts: 1 }, breakdown: null });
  expect(formatExperiment(early)).toContain('Percentiles and names will follow');

  await tallyAsNewAgent(...[3, 4, 5, 6].map(callIn));
  expect(await reportLater()).toMatchObject({ pairs: 3, breakdown: { pairs: 2, calls: 4 } });
  // An agent of that release adds only to a tally of this version.
  expect(await redis.hget(KEY, 'v')).toBe('1');
});

test('a block counts only once all its windows have finished', async () => {
  await tallyAsNewAgent(...callsOver(39, () => [{}]));
  expect(await report()).toMatchObject({ pairs: 19, breakdown: { pairs: 18, blocks: 17 } });
});

test('a report does not mix two experiments when one begins while it is read', async () => {
  await tallyAsNewAgent(...callsOver(8, () => [{}]));
  let reads = 0;
  const interrupted = async (fields) => {
    if (++reads === 4) await tallyAsNewAgent(aCall({ sinceMs: 99_000 }));
    return readFields(fields);
  };
  const result = await reportExperiment(interrupted, Date.now());
  expect(result).toMatchObject({ sinceMs: 99_000, pairs: 0, breakdown: null });
});

test.each(['block:0:all:model', 'block:0:action'])('a damaged %s is named', async (field) => {
  await tallyAsNewAgent(...callsOver(2, () => [{}]));
  await redis.hset(KEY, field, '[1,');
  await expect(report()).rejects.toThrow(`damaged at ${field};`);
});
