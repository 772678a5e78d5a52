import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { ExperimentTally } from '../../agent/experiment-tally';
import { ExperimentWatch } from '../../agent/experiment-watch';
import { experimentOf } from '../../agent/http/page/experiment';
import { eventually } from '../../benchmarks/support/eventually';
import { isModelWindow } from '../../core/protocol/experiment';
import { markup } from '../../lib/markup';
import { callsOver } from '../support/experiment';
import { startRedis } from '../support/servers/redis';

const KEY = 'whiskrank:experiment';
let server, redis, watch, nowMs, reads;

async function tally(calls) {
  const agent = new ExperimentTally(redis, KEY, { add: () => {} }, { offsetMs: 0 });
  calls.forEach((call) => agent.onSettled(call));
  await agent.flush();
}

async function nextReading() {
  nowMs += 5000;
  const before = watch.look();
  await eventually(() => expect(watch.look()).not.toBe(before));
  return watch.look();
}

const sectionOf = async (reading) => markup`${await experimentOf(reading)}`.text;
const textOf = (html) =>
  html.replace(/<.*?>/g, '').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

beforeAll(async () => {
  server = await startRedis();
  redis = new Redis(server.url);
});

beforeEach(async () => {
  await redis.flushall();
  [nowMs, reads] = [0, []];
  const hmget = (key, ...fields) => (reads.push(fields), redis.hmget(key, ...fields));
  watch = new ExperimentWatch({ status: 'ready', hmget }, KEY, { nowMs: () => 1e9 }, () => nowMs);
});

afterAll(async () => {
  redis.disconnect();
  await server.stop();
});

test('without a tally it shows nothing, and it reads only when looked at after a rest', async () => {
  expect(await experimentOf(await nextReading())).toBe(false);
  nowMs += 4999;
  watch.look();
  nowMs += 60_000;
  await sleep(20);
  expect(reads).toHaveLength(1);
  watch.look();
  watch.look();
  expect(reads).toHaveLength(2);
});

test('a long experiment is read in small pieces', async () => {
  await tally(callsOver(2000, () => [{}]));
  const { report } = await nextReading();
  expect(report).toMatchObject({ pairs: 1000, full: true, breakdown: { pairs: 1000, blocks: 64 } });
  expect(Math.max(...reads.map((fields) => fields.length))).toBeLessThan(128);
});

test("the section gives each finding, and a name's markup stays text", async () => {
  const name = '"><img src=x onerror="ran=1">';
  const callsOf = (window) => [
    ...Array(200).fill({ runMs: isModelWindow(window) ? 40 : 90 }),
    ...Array(5).fill({ runMs: isModelWindow(window) ? 190 : 90, name, caller: name }),
  ];
  await tally(callsOver(16, callsOf));
  const section = await sectionOf(await nextReading());
  const rows = section
    .match(/<tr.*?<\/tr>/g)
    .map((row) => row.match(/<t[dh].*?<\/t[dh]>/g).map(textOf));
  expect(section).toMatch(/notice good">[^<]*The model is faster/);
  expect(rows.slice(1, 5).map((cells) => [cells[0], cells.at(-1)])).toEqual([
    ['Mean', 'better'],
    ['95th percentile', 'better'],
    ['99th percentile', 'worse'],
    ['Cold starts', 'too few calls'],
  ]);
  const harmed = [name, '80', expect.stringMatching(/^worse 100 ms → 200 ms/), 'too few calls'];
  expect(rows.filter(([first]) => first === name).map((cells) => cells.slice(0, 4))).toEqual([
    harmed,
    harmed,
  ]);
  expect(section).not.toContain('<img');
});

test('a damaged tally is said to be so beside the last result, until it is gone', async () => {
  await tally(callsOver(8, () => [{}]));
  await nextReading();
  await redis.hset(KEY, '0:calls', 'many');
  expect(await sectionOf(await nextReading())).toMatch(/4 pairs.*damaged at 0:calls/);
  await redis.del(KEY);
  expect(await experimentOf(await nextReading())).toBe(false);
});
