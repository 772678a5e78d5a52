import { PerfLines } from '../../collector/sources/perf';

const ABSENT = { instructionsPerCycle: null, cacheMissesPerSecond: null };
const lineOf = (stamp, count, event) => `     ${stamp},${count},,${event},500000,100.00,,`;

test('gives the last interval, summed over kinds of core, until it is stale', () => {
  const lines = new PerfLines(500);
  for (const line of [
    lineOf('0.5', 1, 'instructions'),
    lineOf('1.0', 2000, 'cpu_core/instructions/'),
    lineOf('1.0', 1000, 'cpu_atom/instructions/'),
    lineOf('1.0', 2000, 'cycles:u'),
    lineOf('1.0', 40, 'cache-misses'),
  ]) {
    expect(lines.add(line, 1000)).toBe(true);
  }
  expect(lines.latest(1200)).toEqual({ instructionsPerCycle: 1.5, cacheMissesPerSecond: 80 });
  expect(lines.latest(2001)).toEqual(ABSENT);
});

test('a counter that the machine lacks is absent, and without cycles perf is of no use', () => {
  const lines = new PerfLines(500);
  expect(lines.add(lineOf('0.5', '<not supported>', 'cache-misses'), 0)).toBe(true);
  expect(lines.add('Access to performance monitoring is limited.', 0)).toBe(true);
  expect(lines.add(lineOf('0.5', '<not supported>', 'cycles'), 0)).toBe(false);
  expect(lines.latest(0)).toEqual(ABSENT);
});
