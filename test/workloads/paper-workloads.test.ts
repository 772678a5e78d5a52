import { sum } from '../../lib/statistics';
import { loadScenario } from '../../workloads/load-scenario';
import { buildPaperWorkload, TABLE_III, TABLE_III_SHAPE } from '../../workloads/paper-workloads';
import { syntheticWindows } from '../../workloads/synthetic/generate';
import type { TraceWindow } from '../../workloads/window-pool';
import type { FunctionSpec } from '../../workloads/workload';

const windows = syntheticWindows(TABLE_III_SHAPE).filter((_, index) => index % 20 === 0);
const M1 = TABLE_III.multi[0]!;
let functions: FunctionSpec[];

beforeAll(async () => ({ functions } = await loadScenario('paper')));

function windowWithCallsAt(...startMinutes: number[]): TraceWindow {
  const callsByMinute = new Uint32Array(60);
  for (const minute of startMinutes) callsByMinute[Math.floor(minute)]!++;
  const calls = startMinutes.length;
  return { calls, callsByMinute, startMinutes: Float64Array.from(startMinutes) };
}

test.each([...TABLE_III.single, ...TABLE_III.multi])('$name has the size of its row', (target) => {
  const { workload, size, matches } = buildPaperWorkload(target, functions, windows, 1);
  const { arrivals } = workload;
  const cpuSeconds = sum(arrivals.map((call) => (8 * functions[call.functionIndex]!.runMs) / 1000));
  expect(matches).toBe(true);
  expect(Math.abs(arrivals.length / target.calls - 1)).toBeLessThanOrEqual(0.02);
  expect(Math.abs(cpuSeconds / target.cpuSeconds - 1)).toBeLessThanOrEqual(0.02);
  expect(arrivals.at(-1)!.atMs).toBeLessThan(1000 * target.lengthSeconds);
  expect(size).toMatchObject({ calls: arrivals.length, cpuSeconds: expect.closeTo(cpuSeconds) });
});

test('follows the seed', () => {
  const build = (seed: number) => buildPaperWorkload(M1, functions, windows, seed).workload;
  expect(build(1)).toEqual(build(1));
  expect(build(1)).not.toEqual(build(2));
});

test("cuts a 2021 trace's start times to the row's length, and owns up to a miss", () => {
  const built = buildPaperWorkload(M1, functions, [windowWithCallsAt(2.5, 50)], 1);
  expect(built).toMatchObject({ matches: false, size: { calls: 10, lengthSeconds: 3 } });
  expect(built.workload.arrivals.map(({ atMs }) => atMs)).toEqual(Array(10).fill(2500));
});

test("refuses a trace with no call within the row's length", () => {
  expect(() => buildPaperWorkload(M1, functions, [windowWithCallsAt(50)], 1)).toThrow(
    /M1 needs calls in the first 37 minutes/,
  );
});
