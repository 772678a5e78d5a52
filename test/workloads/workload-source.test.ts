import { sum } from '../../lib/statistics';
import { loadScenario } from '../../workloads/load-scenario';
import type { Scenario } from '../../workloads/scenario';
import type { Workload, WorkloadSource } from '../../workloads/workload';
import { openWorkloadSource } from '../../workloads/workload-source';
import { describeWithSharedData, sharedData } from '../support/shared-data';
import { countsCsv, scratchFiles, smallScenario } from './fixtures';

const folder = scratchFiles();

function open(scenario: Scenario, rows: number[][]): Promise<WorkloadSource> {
  return openWorkloadSource(scenario, folder.write(countsCsv(rows)));
}

function episodesOf(source: WorkloadSource, count: number): Workload[] {
  return Array.from({ length: count }, (_, episode) => source.draw(1, episode));
}

function expectInRange({ traffic }: Scenario, source: WorkloadSource): void {
  for (const { arrivals, functions } of episodesOf(source, 50)) {
    const specs = arrivals.map(({ functionIndex }) => functions[functionIndex]!);
    const cpuSeconds = sum(specs.map((spec) => spec.runMs * spec.threads)) / 1000;
    const times = arrivals.map(({ atMs }) => atMs);
    expect(times.length).toBeGreaterThanOrEqual(traffic.calls.min);
    expect(times.length).toBeLessThanOrEqual(traffic.calls.max);
    expect(cpuSeconds).toBeGreaterThanOrEqual(traffic.cpuSeconds!.min - 1e-6);
    expect(cpuSeconds).toBeLessThanOrEqual(traffic.cpuSeconds!.max + 1e-6);
    expect(new Set(specs).size).toBe(functions.length);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(times[0]).toBeGreaterThanOrEqual(0);
    expect(times.at(-1)).toBeLessThan(traffic.windowMinutes * traffic.msPerMinute);
  }
}

describe('without a trace', () => {
  test("draws workloads in the scenario's ranges, and calls them synthetic", async () => {
    const scenario = await loadScenario('paper');
    const source = await openWorkloadSource(scenario);
    expect(source).toMatchObject({ synthetic: true, notices: [] });
    expect(source.description).toContain('synthetic');
    expectInRange(scenario, source);
  });

  test('the seed and the episode alone decide the arrivals', async () => {
    const paper = await openWorkloadSource(await loadScenario('paper'));
    const single = await openWorkloadSource(await loadScenario('single-threaded'));
    const { arrivals } = paper.draw(7, 3);
    expect(single.draw(7, 4).arrivals).not.toEqual(arrivals);
    expect(single.draw(8, 3).arrivals).not.toEqual(arrivals);
    expect(single.draw(7, 3).arrivals).toEqual(arrivals);
  });
});

describe('with a trace', () => {
  test('spreads calls inside their own minute', async () => {
    const source = await open(smallScenario(1, { msPerMinute: 500 }), [[2, 0, 3]]);
    const times = source.draw(1, 0).arrivals.map(({ atMs }) => atMs);
    expect(times.map((atMs) => Math.floor(atMs / 500))).toEqual([0, 0, 2, 2, 2]);
    expect(new Set(times).size).toBe(5);
    expect(source.synthetic).toBe(false);
    expect(source.notices).toEqual([expect.stringContaining('reuse windows')]);
  });

  test('scales real start times', async () => {
    const path = folder.write('app,func,end_timestamp,duration\na,f,70,10\na,f,211,1', 'real.csv');
    const source = await openWorkloadSource(smallScenario(1, {}), path);
    expect(source.description).toBe('real.csv');
    expect(source.draw(1, 0).arrivals.map(({ atMs }) => atMs)).toEqual([0, 2500]);
  });

  test('gives repeated rows no weight, and their order no effect', async () => {
    const [timer, other] = [new Array<number>(3).fill(1), [0, 7, 0]];
    const scenario = smallScenario(2, {});
    const repeated = await open(scenario, [timer, timer, timer, other]);
    expect(episodesOf(repeated, 20)).toEqual(episodesOf(await open(scenario, [other, timer]), 20));
  });

  const rowsOf = (...calls: number[]): number[][] => calls.map((count) => [count, 0, 0]);

  test('swaps windows when chance does not reach the ranges, and says so', async () => {
    const traffic = { calls: { min: 390, max: 400 }, cpuSeconds: { min: 395, max: 400 } };
    const scenario = smallScenario(40, traffic);
    const source = await open(scenario, rowsOf(1, 2, 3, 10));
    expectInRange(scenario, source);
    expect(source.notices).toContainEqual(expect.stringContaining('swapping windows'));
  });

  test('comes as near as it can when the trace is too quiet, and says so', async () => {
    const source = await open(smallScenario(4, { calls: { min: 50, max: 60 } }), rowsOf(1, 2, 3));
    expect(source.draw(1, 0).arrivals).toHaveLength(12);
    expect(source.notices).toContainEqual(expect.stringMatching(/miss .* 12 calls/));
  });

  test('leaves functions idle when every window is too busy for all to have one', async () => {
    const source = await open(smallScenario(10, { calls: { min: 50, max: 70 } }), rowsOf(30));
    expect(source.draw(1, 0).arrivals).toHaveLength(60);
  });

  test('keeps the calls in range when the CPU time cannot be', async () => {
    const traffic = { calls: { min: 4, max: 8 }, cpuSeconds: { min: 900, max: 1000 } };
    const source = await open(smallScenario(2, traffic), rowsOf(1, 4, 8));
    expect(source.draw(1, 0).arrivals).toHaveLength(8);
  });
});

describeWithSharedData('with real Azure traces', () => {
  test.each([
    'train',
    'test/invocations.csv',
    'formats/azure2019-official-layout.csv',
    'formats/azure2021-head.csv',
  ])("%s yields workloads in the paper's ranges", async (path) => {
    const scenario = await loadScenario('paper');
    expectInRange(scenario, await openWorkloadSource(scenario, sharedData(path)));
  });
});
