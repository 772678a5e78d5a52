import { formatReproduction } from '../../../cli/print/reproduction';
import type { PolicyDefinition } from '../../../core/policies/policy';
import { compareRuns } from '../../../evaluation/comparison';
import { SCHEDULERS } from '../../../training/reproduction/published';
import { reproductionReport } from '../../../training/reproduction/report';
import { scaledSchedule } from '../../../training/reproduction/schedule';
import { TABLE_III, type WorkloadTarget } from '../../../workloads/paper-workloads';

/** Two calls of 4 s. FaaSRank takes 1 s for one of them, except on M1. */
async function measure(target: WorkloadTarget) {
  const callsOf = async ({ name }) => {
    const call = { arrivedMs: 0, cold: false, invoker: 0 };
    const isFaster = name === 'faasrank' && target.name !== 'M1';
    return [
      { ...call, functionName: 'dynamic-html', fctMs: isFaster ? 1000 : 4000 },
      { ...call, functionName: 'merge-sorting', fctMs: 4000 },
    ];
  };
  const policies = SCHEDULERS.map((name) => ({ name }) as PolicyDefinition);
  const comparison = await compareRuns(callsOf, { policies, episodes: 1 });
  const size = { calls: 2, cpuSeconds: 8, lengthSeconds: 1 };
  const workload = { functions: [], arrivals: [] };
  return { target, size, matches: target.name !== 'M3', workload, comparison };
}

async function reportOf(schedule = scaledSchedule(1000, 10)) {
  const single = await Promise.all(TABLE_III.single.map(measure));
  const multi = await Promise.all(TABLE_III.multi.map(measure));
  return reproductionReport({ arrivals: 'a test', seed: 1, schedule }, { single, multi });
}

test("the paper's tables give the counts and the mean that its text states", async () => {
  const { tableIV, tableV } = await reportOf();
  expect([...tableIV, tableV].map((table) => table.faasrankBestRows.paper)).toEqual([7, 8, 4]);
  expect(100 - tableV.overall.paper.faasrank!).toBeCloseTo(23.05, 2);
});

test('gives percentages of hashing, and counts no tie as a win', async () => {
  const { tableIV, tableV } = await reportOf();
  expect(tableIV[0]).toMatchObject({
    overall: { simulated: { greedy: 100, faasrank: 62.5 } },
    faasrankBestRows: { simulated: 1 },
  });
  expect(tableV.overall.simulated.faasrank).toBeCloseTo((100 + 9 * 62.5) / 10);
  expect(tableV.faasrankBestRows.simulated).toBe(9);
});

test("prints each figure beside the paper's, and a dash for a function with no calls", async () => {
  const text = formatReproduction(await reportOf());
  expect(text).toMatch(/Table IV, SA .*simulated/);
  expect(text).toMatch(/dynamic-html .* 4\.00 s .* 100\.0 \(105\.7\) .* 25\.0 \(89\.9\)/);
  expect(text).toMatch(/email-generation .* - \(107\.1\)/);
  expect(text).toMatch(/M2 .* 62\.5 \(85\.2\)/);
  expect(text).toMatch(/^- Training and measurement are simulated/m);
});

test("lists a run's own deviations only when it has them", async () => {
  const full = (await reportOf()).deviations;
  const short = (await reportOf(scaledSchedule(100, 3))).deviations;
  expect(full.at(-1)).toMatch(/Table III for M3\./);
  expect(short.filter((deviation) => !full.includes(deviation))).toEqual([
    expect.stringMatching(/100 episodes .* and 5 on each/),
    expect.stringMatching(/Repeats in this run: 3/),
  ]);
});

test.each([
  [1000, 50],
  [200, 10],
  [2, 2],
])('%i single-workload episodes go with %i for each of M1 to M10', (episodes, each) => {
  expect(scaledSchedule(episodes, 10).episodesPerWorkload).toBe(each);
});
