import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../../lib/random';
import { describeDrawn } from '../../../workloads/varied/describe';
import { drawVaried, JUDGING_MIX } from '../../../workloads/varied/draw';
import { openTraces } from '../../../workloads/varied/traces';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const MIX = { ...JUDGING_MIX, size: { ...JUDGING_MIX.size, calls: 600 } };
let drawn;
let draw;

beforeAll(async () => {
  const traces = await openTraces([]);
  draw = (seed) => drawVaried(traces, MIX, new Random(seed));
  drawn = Array.from({ length: 120 }, (_, seed) => draw(seed));
});

test('a seed always gives the same scenario', () => {
  expect(draw(7)).toEqual(drawn[7]);
  expect(describeDrawn(drawn[7].scenario, drawn[7].workload)).toMatch(/cluster of \d+ x .* ms$/);
});

test('every scenario has calls that count, in order of time and within the limit', () => {
  for (const { workload } of drawn) {
    const timesMs = workload.arrivals.map(({ atMs }) => atMs);
    expect(timesMs).toEqual(timesMs.toSorted((a, b) => a - b));
    expect(timesMs.at(-1)).toBeGreaterThanOrEqual(workload.warmUpMs ?? 0);
    // Each function has at least one call.
    expect(timesMs.length).toBeLessThanOrEqual(MIX.size.calls + workload.functions.length);
  }
});

test('they span the clusters, functions and rates that operators have', () => {
  const spanOf = (each) => {
    const values = drawn.flatMap(each);
    return [Math.min(...values), Math.max(...values)];
  };
  const described = ({ scenario }) => (scenario.name === 'described' ? scenario.invokers : []);
  expect(spanOf((one) => described(one).map(({ cores }) => cores))).toEqual([1, 64]);
  expect(spanOf((one) => described(one).map(({ memoryMb }) => memoryMb))).toEqual([2048, 65_536]);
  const runsMs = spanOf(({ workload }) => workload.functions.map(({ runMs }) => runMs));
  expect(runsMs).toEqual([1, 180_000]);
  const rates = spanOf(
    ({ workload: { arrivals } }) => (1000 * arrivals.length) / arrivals.at(-1).atMs,
  );
  expect(rates[0]).toBeLessThan(0.5);
  expect(rates[1]).toBeGreaterThan(300);
  expect(spanOf(({ workload }) => workload.functions.length)[1]).toBeGreaterThan(200);
  expect(new Set(drawn.map(({ workload }) => workload.warmUpMs > 0)).size).toBe(2);
});

test.each([
  ['of months is played in service', 24, 'in service', []],
  ['too long for that gives the other kinds', 200, 'randomised', [/no scenario in service/]],
])('a log %s', async (_, hoursApart, name, notices) => {
  const path = join(scratch, `${hoursApart}.csv`);
  const rows = Array.from({ length: 150 }, (_, call) => {
    return `f${call % 3},${new Date(1.7e12 + call * hoursApart * 3_600_000).toISOString()}`;
  });
  writeFileSync(path, ['function,time', ...rows].join('\n'));
  const traces = await openTraces([path]);
  const mix = { ...MIX, describedShare: 0, inServiceShare: 1 };
  expect(drawVaried(traces, mix, new Random(1)).scenario.name).toBe(name);
  expect(traces.notices).toEqual(expect.arrayContaining(notices.map(expect.stringMatching)));
});
