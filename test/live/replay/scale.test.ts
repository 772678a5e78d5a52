import { mean } from '../../../lib/statistics';
import { planCalls, type Plan } from '../../../live/replay/plan';
import { chooseScale } from '../../../live/replay/scale';
import { loadScenario } from '../../../workloads/load-scenario';
import type { Scenario } from '../../../workloads/scenario';
import { openWorkloadSource } from '../../../workloads/workload-source';

let paper: Scenario;
let plan: Plan;

beforeAll(async () => {
  paper = await loadScenario('paper');
  plan = planCalls(paper, await openWorkloadSource(paper), 1, 200);
});

test('on 2 cores, 200 calls take about 4 minutes and a quarter of a core', () => {
  const { timeScale, workScale, maxThreads } = chooseScale(paper, plan, { cores: 2 });
  const secondsPerCall = (plan.durationMs * timeScale) / 1000 / plan.calls.length;
  const cpuMs = mean(plan.calls.map(({ spec }) => spec.initMs + spec.runMs * spec.threads));
  expect((200 * secondsPerCall) / 60).toBeCloseTo(4, 1);
  expect((cpuMs * workScale) / 1000 / secondsPerCall).toBeCloseTo(0.225, 2);
  expect(maxThreads).toBe(1);
});

test('more cores never mean less work or slower arrivals, up to the scenario itself', () => {
  const scales = [0.5, 1, 2, 4, 8, 16, 80, 160].map((cores) => chooseScale(paper, plan, { cores }));
  scales.slice(1).forEach((scale, index) => {
    expect(scale.timeScale).toBeLessThanOrEqual(scales[index]!.timeScale);
    expect(scale.workScale).toBeGreaterThanOrEqual(0.99 * scales[index]!.workScale);
  });
  expect(scales.at(-1)).toMatchObject({ timeScale: 1, workScale: 1 });
});

test('a given scale is kept, and work is fitted to the time given', () => {
  const given = { cores: 2, timeScale: 2, workScale: 0 };
  expect(chooseScale(paper, plan, given)).toMatchObject(given);
  expect(chooseScale(paper, plan, { cores: 2, timeScale: 2 }).workScale).toBeLessThan(
    chooseScale(paper, plan, { cores: 2 }).workScale,
  );
});
