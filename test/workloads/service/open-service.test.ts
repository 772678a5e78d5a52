import { readFileSync } from 'node:fs';
import { mean } from '../../../lib/statistics';
import { loadEvaluation, loadScenario } from '../../../workloads/load-scenario';
import { openScenario } from '../../../workloads/open-scenario';
import { describeWithSharedData, sharedData } from '../../support/shared-data';
import { countsCsv, refusalOf, scratchFiles } from '../fixtures';

const [folder, own] = [scratchFiles(), scratchFiles()];
const open = (trace: string | undefined, ...overrides: string[]) =>
  openScenario({ scenario: 'service', trace, overrides });
const minutes = (length: number, countOf: (minute: number) => number) =>
  Array.from({ length }, (_, minute) => countOf(minute));

async function played(csv: string, ...overrides: string[]) {
  const { scenario, source } = await open(folder.write(csv), ...overrides);
  const { arrivals, functions } = source.draw(1, 0);
  const of = (stem: string) =>
    arrivals.filter(({ functionIndex }) => functions[functionIndex].name.startsWith(`${stem}-`));
  return { scenario, source, arrivals, functions, of, notices: source.notices!.join('\n') };
}

test('episodes are different stretches, which stream as they are drawn', async () => {
  const rising = countsCsv([minutes(11, (minute) => minute + 1)]);
  const set = ['warmUpMs=60000', 'service.minutes=3', 'service.maxRunningCalls=100'];
  const { source, scenario } = await played(rising, ...set);
  const counted = [0, 1, 2].map((episode) => {
    const { arrivals, warmUpMs } = source.stream!(1, episode);
    const times = [...arrivals].map(({ atMs }) => atMs);
    expect([...arrivals]).toEqual(source.draw(1, episode).arrivals);
    expect(times).toEqual([...times].sort((a, b) => a - b));
    return times.filter((atMs) => atMs >= warmUpMs!).length;
  });
  expect(source.distinctWorkloads).toBe(3);
  expect(counted.sort((a, b) => a - b)).toEqual([2 + 3 + 4, 5 + 6 + 7, 8 + 9 + 10]);
  expect(scenario.traffic.calls).toEqual({ min: 9, max: 27 });
});

test('a short trace is played once, after a shorter warm-up', async () => {
  const { arrivals, scenario, notices } = await played(countsCsv([minutes(30, () => 1)]));
  expect([arrivals.length, scenario.warmUpMs]).toEqual([30, 600_000]);
  expect(notices).toMatch(/only 30 of the 180 min/);
});

test.each([
  ['own', 1],
  ['zero', 1],
  ['random', 6],
])('with timers %s, a regular caller uses %d of its seconds', async (timers, places) => {
  const csv = countsCsv([minutes(30, (minute) => +(minute % 5 === 0)), minutes(30, (m) => m % 4)]);
  const { of } = await played(csv, `service.timers=${timers}`);
  const placesOf = (stem: string) => new Set(of(stem).map(({ atMs }) => Math.round(atMs % 60_000)));
  expect(placesOf('f0').size).toBe(places);
  expect(placesOf('f0').has(0)).toBe(timers === 'zero');
  expect(placesOf('f1').size).toBe(of('f1').length);
});

test('giants are thinned by calls and by work, and keep their shape', async () => {
  const csv =
    'HashFunction,Average,1,2,3\nshort,10,4000,1000,2000\nlong,12000,40,10,20\nsmall,10,3,1,2';
  const { of, notices } = await played(csv, 'service.runVariation=0');
  const byMinute = (stem: string) =>
    minutes(
      3,
      (minute) => of(stem).filter(({ atMs }) => Math.floor(atMs / 60_000) === minute).length,
    );
  expect(['short', 'long', 'small'].map(byMinute)).toEqual([
    [40, 10, 20],
    [20, 5, 10],
    [3, 1, 2],
  ]);
  expect(notices).toMatch(/2 functions thinned/);
});

test("one burst is cut, and leaves a function's usual calls alone", async () => {
  const counts = minutes(20, (minute) => (minute === 7 ? 4000 : 1));
  const { arrivals, notices } = await played(
    countsCsv([counts]),
    'warmUpMs=0',
    'service.maxRunningCalls=100',
  );
  expect(arrivals).toHaveLength(19 + 40);
  expect(notices).toMatch(/leaves 1.47 % of all calls/);
});

test('a mean duration without a unit is refused', async () => {
  await expect(played('HashFunction,mean_duration,1,2\nf,0.3,1,1')).rejects.toThrow(/has no unit/);
});

test('run times keep their mean and their spread, up to the limit', async () => {
  const { of, functions } = await played(
    'HashFunction,1,2,Average,percentile_Average_0,percentile_Average_50,percentile_Average_100,AverageAllocatedMb\n' +
      'f,9000,9000,150,10,100,1000,129\nslow,1,1,99000,90000,99000,110000,5000',
    ...['service.maxCallsPerMinute=9000', 'service.maxRunningCalls=100'],
  );
  const [f, slow] = [...functions].sort((a, b) => a.runMs - b.runMs);
  const factors = of('f').map(({ runFactor }) => runFactor!);
  expect(f.runMs).toBeCloseTo(150, 3);
  expect(mean(factors)).toBeCloseTo(1, 1);
  expect(Math.max(...factors) / Math.min(...factors)).toBeGreaterThan(90);
  expect([f.memoryMb, slow.memoryMb, slow.runMs]).toEqual([256, 1024, 20_000]);
});

test("an import's folder, scenario and trace all give its own functions", async () => {
  const csv = own.write(
    'end_timestamp,duration,func,run_factor\n9,9,resize,0.5\n99,9,resize,1.5',
    'trace.csv',
  );
  const yaml = own.write(
    `version: 1
name: imported
invokers: [{ count: 1, cores: 1, memoryMb: 4096 }]
functions: [{ name: resize, memoryMb: 1500, runMs: 200, createMs: 9, initMs: 8, threads: 0.3 }]
traffic: { trace: trace.csv, windowMinutes: 1, msPerMinute: 60000, calls: { min: 1, max: 9 } }`,
    'scenario.yaml',
  );
  for (const trace of [own.path, yaml, csv]) {
    const { functions, arrivals } = (await open(trace)).source.draw(1, 0);
    expect(functions).toMatchObject([{ memoryMb: 1500, runMs: 200, createMs: 9, threads: 0.3 }]);
    expect(arrivals.map(({ atMs, runFactor }) => [atMs, runFactor])).toEqual([
      [0, 0.5],
      [90_000, 1.5],
    ]);
  }
  own.write(
    readFileSync(yaml, 'utf8').replace('trace:', 'overloadShare: 0.9, trace:'),
    'scenario.yaml',
  );
  await expect(open(yaml)).rejects.toThrow(/90 % of the calls came while every invoker was full/);
});

describe('the cluster', () => {
  test('has a third, two thirds and four thirds of a container each, beside its stem cells', async () => {
    for (const [size, share] of [
      ['tight', 1 / 3],
      ['medium', 2 / 3],
      ['roomy', 4 / 3],
      ['1', 1],
    ] as const) {
      const { invokers, functions } = (await open(undefined, `service.memory=${size}`)).scenario;
      const [{ count, cores, memoryMb }] = invokers;
      const oneEachMb = functions.length * mean(functions.map((spec) => spec.memoryMb));
      expect([count, cores]).toEqual([8, 8]);
      expect((count * (memoryMb - 512)) / oneEachMb / share).toBeCloseTo(1.05, 1);
      expect(new Set(functions.map(({ name }) => name.slice(-3))).size).toBe(functions.length);
    }
  });

  test('grows with the calls that run at once', async () => {
    const { scenario } = await played(
      'HashFunction,Average,AverageAllocatedMb,1,2\nf,10000,256,600,600',
      ...[
        'maxCallsPerMinute=600',
        'maxRunningCalls=200',
        'computeShare=1',
        'memory=tight',
        'runVariation=0',
      ].map((text) => `service.${text}`),
    );
    const [{ count, memoryMb }] = scenario.invokers;
    expect(count).toBe(25);
    expect(count * (memoryMb - 512)).toBeGreaterThan(1.5 * 100 * 256);
  });

  test('can be listed, or changed once it is sized', async () => {
    const invokersWith = async (...set: string[]) =>
      (await open(undefined, 'service.functions=9', ...set)).scenario.invokers;
    expect(await invokersWith('invokers=[{count: 2, cores: 1, memoryMb: 900}]')).toMatchObject([
      { count: 2 },
    ]);
    expect(
      await invokersWith(
        'invokers.*.memoryMb=4096',
        'service.restarts={meanEveryMs: 9000, downMs: 5}',
      ),
    ).toMatchObject([{ count: 8, memoryMb: 4096, restarts: { downMs: 5 } }]);
  });
});

test('what service cannot do is refused', async () => {
  expect((await loadEvaluation('service'))!.policies).toContain('fpc');
  expect(await refusalOf(loadScenario('service'))).toMatch(/cluster in service/);
  expect(await refusalOf(open(undefined, 'service.memory=4096'))).toMatch(/tight, medium, roomy/);
  expect(await refusalOf(openScenario({ scenario: 'service', exclude: 'x' }))).toMatch(/--exclude/);
  const early = folder.write(countsCsv([minutes(200, (minute) => +(minute === 0))]));
  expect(await refusalOf(open(early))).toMatch(/lower warmUpMs/);
});

describeWithSharedData('service on real traces', () => {
  test.each([
    ['test', 3],
    ['huawei2023/test', 5],
    ['formats/azure2021-head.csv', 1],
  ])('%s has its own run times, in %d episodes', async (path, episodes) => {
    const { source } = await open(sharedData(path));
    expect(source.distinctWorkloads).toBe(episodes);
    expect(source.notices!.join()).not.toMatch(/the run times of/);
  });
});
