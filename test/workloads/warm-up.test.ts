import { loadScenario } from '../../workloads/load-scenario';
import { recordedSource } from '../../workloads/recorded-source';
import { timelineOf } from '../../workloads/timeline';
import { openWorkloadSource } from '../../workloads/workload-source';

test.each([
  ['paper', [], 150_000, 2.5],
  ['paper', ['traffic.steady=true'], 150_000, 2.5],
  ['darly', ['workflow.periodMs=1000', 'workflow.targets.*.runs=1'], 20_500, undefined],
])('%s %j has the same counted calls after a warm-up', async (name, set, warmUpMs, passes) => {
  const draw = async (...more: string[]) =>
    (await openWorkloadSource(await loadScenario(name, [...set, ...more]))).draw(1, 0);
  const [plain, warmed] = [await draw(), await draw(`warmUpMs=${warmUpMs}`)];
  const times = warmed.arrivals.map(({ atMs }) => atMs);
  const earlier = times.filter((atMs) => atMs < warmUpMs).length;
  expect(warmed.warmUpMs).toBe(warmUpMs);
  expect(times).toEqual([...times].sort((a, b) => a - b));
  expect(times[0]).toBeGreaterThanOrEqual(0);
  expect(warmed.arrivals.slice(earlier)).toEqual(
    plain.arrivals.map((arrival) => ({ ...arrival, atMs: arrival.atMs + warmUpMs })),
  );
  if (passes) expect(earlier / plain.arrivals.length).toBeCloseTo(passes, 0);
  else expect(earlier).toBe(20);
});

test('a recorded window is warmed up by the calls before it', async () => {
  const set = ['traffic.windowMinutes=1', 'traffic.msPerMinute=30000', 'warmUpMs=10000'];
  const timeline = timelineOf([{ arrivedMs: [0, 30_000, 50_000, 60_000, 70_000] }], false);
  const source = recordedSource(await loadScenario('paper', set), timeline, 'log');
  const times = [0, 1].map((episode) => source.draw(1, episode).arrivals.map(({ atMs }) => atMs));
  expect(times).toContainEqual([5000, 10_000, 15_000]);
  expect(times).toContainEqual([10_000, 25_000, 35_000]);
});

test('a warm-up of too many calls is refused', async () => {
  await expect(loadScenario('paper', ['warmUpMs=1e9'])).rejects.toThrow(/warm-up may have at most/);
});
