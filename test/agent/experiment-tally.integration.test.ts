import { Redis } from 'ioredis';
import { ExperimentTally } from '../../agent/experiment-tally';
import { isModelWindow, MAX_WINDOWS, parseTally } from '../../core/protocol/experiment';
import { whiskrank } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import { startRedis } from '../support/servers/redis';

const KEY = 'whiskrank:experiment';
let server, redis, dropped;

const newTally = () =>
  new ExperimentTally(redis, KEY, { add: (reason) => dropped.push(reason) }, { offsetMs: 0 });
const stored = async () => parseTally(await redis.hgetall(KEY));
const experiment = (...args) =>
  whiskrank(['experiment', ...args], { WHISKRANK_REDIS_URL: server.url });

/** It waits 10 ms in the plugin, and arrives `intoMs` into a window of a second. */
function aCall({ sinceMs = 5000, window = 0, intoMs = 500, runMs = 90, ...fields } = {}) {
  const placedAtMs = sinceMs + 1000 * window + intoMs + 10;
  return {
    experiment: { sinceMs, windowMs: 1000, window },
    waitedMs: 10,
    placedAtMs,
    completedAtMs: placedAtMs + runMs,
    acknowledgement: 'ok',
    fallback: null,
    ...fields,
  };
}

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
