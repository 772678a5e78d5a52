import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { percentile } from '../../lib/statistics';
import { eventually } from '../../benchmarks/support/eventually';
import { redisTrafficDuring } from '../../benchmarks/support/testbed/observers';
import { MINUTE_MS, say } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { VideoTestbed } from '../../benchmarks/support/testbed/video';

// One cluster serves every test, and they run in order.
jest.setTimeout(20 * MINUTE_MS);

const RUNS = { settling: 6, underHog: 14 };
const HOG_SECONDS = '400';
const FIGURES = ['smiling', 'frowning', 'ball', 'box', 'cone'];
const LABELS = Array.from({ length: 16 }, (_, index) => FIGURES[Math.floor(index / 2) % 5]);

let video: VideoTestbed;

beforeAll(async () => {
  await checkRequirements();
  video = await VideoTestbed.start(2);
});
afterAll(() => video?.destroy());

/** Each run's time, once it has given the right labels. */
async function runMany(count: number): Promise<number[]> {
  const timesMs = [];
  while (timesMs.length < count) {
    const { ms, labels } = await video.run();
    expect(labels).toEqual(LABELS);
    timesMs.push(ms);
    say(`${Math.round(ms)} ms: ${JSON.stringify((await video.status()).runs.at(-1)?.placement)}`);
  }
  return timesMs;
}

test("a driver's run is followed through its fan-out, and timed as its caller times it", async () => {
  await video.declare(readFileSync('examples/video/workflow.yaml', 'utf8'));
  await eventually(async () => expect((await video.status()).replicas.detector).toBe(2));
  const [ms] = await runMany(1);
  const [record] = await eventually(async () => {
    const { runs } = await video.status();
    expect(runs).toHaveLength(1);
    return runs;
  });
  expect(Object.values(record.placement).map(({ length }) => length)).toEqual([1, 2, 2, 2, 1]);
  expect(record.endToEndMs / ms).toBeGreaterThan(0.8);
  expect(record.endToEndMs / ms).toBeLessThan(1.05);
});

test('a stage leaves the cores of a CPU hog, and the end-to-end time recovers', async () => {
  const usualMs = percentile(await runMany(5), 0.5);
  // Within reach of one invoker, which is all that the hog leaves.
  const targetMs = Math.round(2 * usualMs);
  say(await video.whiskrank('workflow', 'target', 'video', String(targetMs)));
  const beforeMs = percentile(await runMany(RUNS.settling), 0.5);

  const [victim] = (await video.status()).runs.at(-1).placement.framer;
  const plan = await video.testbed.compose([
    'exec',
    '-T',
    'ready',
    'cat',
    `/plan/invoker${victim}.env`,
  ]);
  const cores = /CORES='?([\d-]+)/.exec(plan)[1];
  const script = 'for _ in $(seq $((2 * $(nproc)))); do while :; do :; done & done; wait';
  // `timeout` passes a signal on to the loops, and ends them by itself if the test cannot.
  const hog = spawn('timeout', [HOG_SECONDS, 'taskset', '-c', cores, 'sh', '-c', script]);
  say(`The hog has the cores of invoker ${victim}`);
  const timesMs = await runMany(RUNS.underHog).finally(() => hog.kill());

  const { runs, counts } = await video.status();
  const worstMs = Math.max(...timesMs.slice(0, 3));
  expect(worstMs).toBeGreaterThan(1.25 * beforeMs);
  expect(runs.at(-1).placement.framer).not.toContain(victim);
  expect(percentile(timesMs.slice(-5), 0.5)).toBeLessThan(Math.min(targetMs, worstMs));
  expect(counts).toMatchObject({ failed: 0, planningFailures: 0 });
});

test('an impossible target is refused with what the stages take', async () => {
  await expect(video.whiskrank('workflow', 'target', 'video', '50')).rejects.toThrow(
    /50 ms is impossible/,
  );
});

test("a sequence's runs are told apart under one request id, whose text stays out of Redis", async () => {
  const { wsk, testbed } = video;
  await wsk.create('first', 'function main() { return {}; }');
  await wsk.create('second', 'function main() { return {}; }');
  await wsk.run('action', 'update', 'both', '--sequence', 'first,second');
  const stages = '[{name: a, action: guest/first}, {name: b, action: guest/second, after: [a]}]';
  await video.declare(`{version: 1, name: both, targetMs: 60000, stages: ${stages}}`);
  await eventually(async () => expect((await video.status('both')).targetMs).toBe(60_000));
  const headers = { 'x-request-id': 'the-callers-own-text' };
  const traffic = await redisTrafficDuring(testbed, async () => {
    await Promise.all([1, 2, 3].map(() => video.run('both', {}, headers)));
  });
  await eventually(async () => expect((await video.status('both')).counts.met).toBe(3));
  expect(traffic).toContain('"lineage"');
  expect(traffic).not.toContain(headers['x-request-id']);
});

test('a run does not depend on the agent', async () => {
  await video.testbed.compose(['kill', 'agent']);
  expect((await video.run()).labels).toEqual(LABELS);
});
