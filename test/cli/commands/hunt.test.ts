import { whiskrank } from '../../support/cli';

const QUICK = ['--policy', 'random', '--rival', 'hiku', '--scenarios', '3', '--calls', '300'];

test('it prints how the policy stands, and describes the scenarios where it trails', async () => {
  const { code, stdout } = await whiskrank(['hunt', ...QUICK]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/3 simulated scenarios.*synthetic/s);
  expect(stdout).toContain('Where random trails most (--first N --scenarios 1 plays one again):');
  expect(stdout).toMatch(/:\n- scenario \d: .*\(stock .*cluster of/s);
});

test('a trace that is missing is named', async () => {
  const { code, stderr } = await whiskrank(['hunt', ...QUICK, '--trace', 'no-such.csv']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('no-such.csv')]);
});
