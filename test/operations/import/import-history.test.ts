import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseMoment } from '../../../cli/commands/import';
import { importHistory } from '../../../operations/import/import-history';
import { openSimulation } from '../../../evaluation/open-simulation';
import { openTraining } from '../../../training/open-training';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { comparePolicies } from '../../../evaluation/comparison';
import { scratchFolder, whiskrank } from '../../support/cli';
import {
  aFunction,
  figuresOf,
  HISTORY_START_MS,
  simulatedHistory,
} from '../../support/simulated-history';

jest.setTimeout(60_000);

const scratch = scratchFolder();
const ROOMY = { count: 4, cores: 4, memoryMb: 2048 };
const FEW = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => aFunction(name, 0.4));
let imports = 0;

async function imported(records, { count, cores, memoryMb } = ROOMY, options = {}) {
  const out = join(scratch, `import-${++imports}`);
  writeFileSync(`${out}.json`, JSON.stringify(records));
  const request = { out, invokers: count, cores, memoryMb, ...options };
  const report = await importHistory(`${out}.json`, request);
  const opened = await openSimulation({ scenario: report.scenario, seed: 1 });
  const byAction = Object.fromEntries(opened.scenario.functions.map((spec) => [spec.action, spec]));
  return { report, ...opened, byAction };
}

/** From the written files, as `evaluate` does. */
async function forecast({ environment, source }, names = ['hashing']) {
  const policies = await Promise.all(names.map(resolvePolicy));
  const plan = { policies, episodes: source.distinctWorkloads };
  return (await comparePolicies(environment, plan)).policies;
}

async function expectReplayOf(records, opened, meanTolerance = 0.1) {
  const [replayed] = await forecast(opened);
  const recorded = figuresOf(records);
  expect(replayed.calls).toBe(records.length);
  expect(Math.abs(replayed.meanFctMs / recorded.meanFctMs - 1)).toBeLessThan(meanTolerance);
  expect(Math.abs(replayed.coldStartRate - recorded.coldStartRate)).toBeLessThan(0.03);
  expect(opened.report.replay.withheld).toBeNull();
  expect(opened.report.replay.recorded.meanFctMs).toBeCloseTo(recorded.meanFctMs, -1);
}

function skewed(records, offsetsMs) {
  return records.map(({ start, annotations, ...one }) => ({
    ...one,
    start: start + offsetsMs[one.invoker],
    annotations: { ...annotations, waitTime: annotations.waitTime + offsetsMs[one.invoker] },
  }));
}

const near = (value, share = 0.15) => ({
  asymmetricMatch: (actual) => Math.abs(actual / value - 1) <= share,
  toAsymmetricMatcher: () => `about ${value}`,
});

describe('on invokers with a quota', () => {
  const invokers = { count: 4, cores: 0.35, memoryMb: 2048, sharedHostCores: 4 };
  const functions = [
    ...['a', 'b', 'c'].map((name) => aFunction(`waits-${name}`, 0.5, { runMs: 300 })),
    ...['a', 'b', 'c'].map((name) =>
      aFunction(`computes-${name}`, 0.6, { runMs: 120, threads: 1 }),
    ),
  ];
  const truth = { invokers, functions, rampSeconds: 120 };
  let records, opened;
  beforeAll(async () => {
    records = await simulatedHistory(truth);
    opened = await imported(records, invokers);
  });

  test('the quota and the contention in the recorded times are not added again', async () => {
    for (const { action, runMs, threads } of functions) {
      expect(opened.byAction[action]).toMatchObject({ runMs: near(runMs), threads });
    }
    await expectReplayOf(records, opened, 0.15);
  });

  test('the forecast is the gain that the true cluster gives', async () => {
    const other = await simulatedHistory(truth, 'least-connections');
    const trueGain = figuresOf(other).meanFctMs / figuresOf(records).meanFctMs - 1;
    const [, { relativeDifference }] = await forecast(opened, ['hashing', 'least-connections']);
    expect(Math.abs(relativeDifference - trueGain)).toBeLessThan(0.1);
  });
});

test('each function keeps its true home', async () => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW });
  const { environment } = await imported(records);
  const homes = new Set(records.map((one) => `${one.annotations.path}@${one.invoker}`));
  for (const workload of [0, 1]) {
    const key = { workload, attempt: 0 };
    const calls = await environment.runEpisode(await resolvePolicy('hashing'), key);
    const placed = calls.map((call) => `${call.functionName.replace('.', '/')}@${call.invoker}`);
    expect(new Set(placed)).toEqual(homes);
  }
});

test('an incident leaves the start-up times alone, and is replayed as one', async () => {
  const change = (atMs) =>
    atMs > 200_000 && atMs < 240_000 ? { createDelayMs: 6000, delayMs: 3000 } : {};
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW, seconds: 420, change });
  const opened = await imported(records);
  expect(opened.scenario.platform.dispatchMs).toEqual(near(15));
  for (const { createMs } of opened.scenario.functions) expect(createMs).toEqual(near(600, 0.3));
  expect(opened.report.replay.incidentCalls).toEqual(near(40 * 2.4, 0.3));
  await expectReplayOf(records, opened);
});

test('calls that share a container do so in the replay', async () => {
  const functions = [aFunction('shared', 40, { runMs: 1000, concurrency: 100 })];
  const invokers = { count: 2, cores: 2, memoryMb: 512 };
  const records = await simulatedHistory({ invokers, functions, seconds: 30 });
  const opened = await imported(records, invokers);
  expect(figuresOf(records)).toEqual({ meanFctMs: near(1015, 0.05), coldStartRate: 1 / 1200 });
  expect(opened.byAction['shop/shared']).toMatchObject({ concurrency: 100, threads: 0 });
  await expectReplayOf(records, opened);
});

test.each([
  ['all ahead', [4000, 4000, 4000, 4000]],
  ['all behind', [-4000, -4000, -4000, -4000]],
  ['each its own', [4000, 0, -4000, 0]],
])("invokers' clocks that are %s reach no figure", async (_, offsetsMs) => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW });
  const opened = await imported(skewed(records, offsetsMs));
  expect(Math.abs(opened.report.clockOffsetMs)).toBe(4000);
  for (const { createMs } of opened.scenario.functions) expect(createMs).toEqual(near(600, 0.25));
  await expectReplayOf(records, opened);
});

test('where every call is cold, a clock that is behind is corrected, and one ahead gives no forecast', async () => {
  const platform = { pauseGraceMs: 0, idleTimeoutMs: 0 };
  const records = await simulatedHistory({
    invokers: ROOMY,
    functions: FEW,
    platform,
    seconds: 90,
  });
  const onOneInvoker = (offsetMs) =>
    skewed(
      records,
      [0, 1, 2, 3].map((id) => (id === records[0].invoker ? offsetMs : 0)),
    );
  const behind = await imported(onOneInvoker(-4000));
  expect(behind.report.replay.recorded.meanFctMs).toEqual(near(figuresOf(records).meanFctMs, 0.05));
  for (const { createMs } of behind.scenario.functions) expect(createMs).toEqual(near(600, 0.25));
  expect((await imported(onOneInvoker(4000))).report.replay.withheld).toMatch(/clock/);
});

test('a history without waiting times is refused', async () => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW, seconds: 10 });
  for (const { annotations } of records) delete annotations.waitTime;
  await expect(imported(records)).rejects.toThrow(/24 of the 24 calls.*"waitTime"/);
});

test.each([
  ['no container is reused', { platform: { pauseGraceMs: 0, idleTimeoutMs: 0 } }, 1],
  [
    'every other call destroys its container',
    { change: (atMs) => ({ destroysContainer: atMs % 5 < 2 }) },
    near(0.4, 0.2),
  ],
  [
    'idle containers are kept for an hour',
    {
      platform: { idleTimeoutMs: 3_600_000 },
      seconds: 20_000,
      functions: [aFunction('rare', 0.002)],
    },
    1 / 40,
  ],
])('a cluster on which %s is replayed so', async (_, truth, coldStartRate) => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW, ...truth });
  expect(figuresOf(records).coldStartRate).toEqual(coldStartRate);
  await expectReplayOf(records, await imported(records));
});

test('with ten invokers, the replay leaves the last to Docker actions as stock does', async () => {
  const invokers = { count: 10, cores: 4, memoryMb: 512 };
  const functions = Array.from({ length: 16 }, (_, at) =>
    aFunction(`f${at}`, 0.2, { runMs: 500, threads: 1 }),
  );
  for (const managedFraction of [0.9, 1]) {
    const records = await simulatedHistory({
      invokers,
      functions,
      platform: { managedFraction },
      seconds: 120,
    });
    const { scenario } = await imported(records, invokers);
    expect(scenario.platform.managedFraction).toBe(managedFraction);
  }
});

test('callers and versions have containers of their own, and an action has one profile', async () => {
  const functions = [
    aFunction('ours', 0.2, { action: 'shop/pay' }),
    aFunction('theirs', 0.1, { action: 'shop/pay', caller: 'guest' }),
    aFunction('updated', 0.05, { action: 'shop/pay', memoryMb: 512, runMs: 50 }),
  ];
  const records = (await simulatedHistory({ invokers: ROOMY, functions })).map((one) =>
    one.annotations.limits.memory === 256
      ? one
      : { ...one, version: '0.0.2', start: one.start + 240_000 },
  );
  const opened = await imported(records);
  expect(opened.scenario.functions.map(({ caller }) => caller)).toEqual(['shop', 'guest', 'shop']);
  expect(JSON.parse(readFileSync(opened.report.profiles, 'utf8')).functions).toMatchObject([
    { action: 'shop/pay', runMs: near(50) },
  ]);
  await expectReplayOf(records, opened);
});

test('a part of a history begins on a warm cluster, in training too', async () => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW });
  const [since, until] = [HISTORY_START_MS + 100_000, HISTORY_START_MS + 130_000];
  const opened = await imported(records, ROOMY, { since, until });
  const part = records.filter(({ start }) => start >= since && start < until);
  expect(opened.report.leftOut.tooNew).toBe(records.filter(({ start }) => start >= until).length);
  await expectReplayOf(part, opened);
  const training = await openTraining({ scenario: opened.report.scenario, seed: 1 });
  const [validated] = await forecast({ ...training, environment: training.validationEnvironment });
  const [trained] = await forecast(training);
  expect(validated.calls).toBe(part.length);
  expect(validated.coldStartRate).toBeLessThan(FEW.length / part.length);
  expect(trained.calls).toBeGreaterThan(part.length);
});

test('a history of failures alone is refused, and one of mostly failures gives no forecast', async () => {
  const records = await simulatedHistory({ invokers: ROOMY, functions: FEW, seconds: 60 });
  const failed = records.map((one) => ({ ...one, response: { statusCode: 1 } }));
  await expect(imported(failed)).rejects.toThrow(/all 144 calls failed.*store/);
  const { report } = await imported([...records.slice(0, 10), ...failed.slice(10)]);
  expect(report.replay.withheld).toMatch(/93 % of the recorded calls failed/);
});

test('a history of overload gives no forecast, and its queueing is not taken for a delay', async () => {
  const invokers = { count: 2, cores: 4, memoryMb: 256 };
  const functions = [aFunction('slow', 2, { runMs: 3000 })];
  const records = await simulatedHistory({ invokers, functions, seconds: 60 });
  const { report, scenario } = await imported(records, invokers);
  expect(figuresOf(records).meanFctMs).toBeGreaterThan(30_000);
  expect([report.clockOffsetMs, scenario.platform.dispatchMs < 100]).toEqual([0, true]);
  expect(report.replay.withheld).toMatch(/came while every invoker was full/);
});

test('evaluate claims no gain on a cluster that cannot have made the history', async () => {
  const functions = FEW.map((spec) => ({ ...spec, runMs: 2000 }));
  const records = await simulatedHistory({ invokers: ROOMY, functions, seconds: 70 });
  const { report } = await imported(records, { count: 2, cores: 4, memoryMb: 256 });
  const page = join(scratch, 'withheld.html');
  const args = ['evaluate', '--scenario', report.scenario, '--policy', 'hiku,round-robin'];
  const [json, text] = await Promise.all([
    whiskrank([...args, '--json', '--report', page]),
    whiskrank([...args, '--fairness']),
  ]);
  const { replay, policies, fairness } = JSON.parse(json.stdout);
  expect(replay.recorded.meanFctMs).toBeCloseTo(figuresOf(records).meanFctMs, 1);
  expect(replay.withheld).toMatch(/mean is more than 25 %/);
  expect([fairness, ...policies.map((one) => one.relativeDifference)]).toEqual([null, null, null]);
  for (const output of [text.stdout, readFileSync(page, 'utf8')]) {
    expect(output).toMatch(/recorded[^]*replayed under hashing/);
    expect(output).toContain('No gain is forecast');
    expect(output).not.toMatch(/worst of all|left is faster/);
  }
});

test.each([
  ['2026-03-31', '2026-03-31T00:00:00.000Z'],
  ['2026-03-31 14:30', '2026-03-31T14:30:00.000Z'],
  ['2026-03-31T14:30:15+02:00', '2026-03-31T12:30:15.000Z'],
  ['14:30', expect.stringMatching(/T14:30:00/)],
])('--since and --until take %s', (text, moment) => {
  expect(new Date(parseMoment(text)).toISOString()).toEqual(moment);
});

test.each(['01/02/2026', '2026-02-30', '2026-03-31 25:00', ''])('but not "%s"', (text) => {
  expect(() => parseMoment(text)).toThrow(/Expected a time/);
});
