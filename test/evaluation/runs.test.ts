import { parseSweep, runsOf } from '../../evaluation/runs';

test.each([
  ['a.b= 1, 2,,1', ['1', '2']],
  ['a.b={min: 1, max: 2},[x, y]', ['{min: 1, max: 2}', '[x, y]']],
])('%s has the values %j', (text, values) => {
  expect(parseSweep(text)).toEqual({ path: 'a.b', values });
});

test('each scenario runs with each value, which is set last', () => {
  const runs = runsOf(['x', 'y'], ['a=0'], parseSweep('a=1,2'));
  expect(runs.map(({ label }) => label)).toEqual(['x, a=1', 'x, a=2', 'y, a=1', 'y, a=2']);
  expect(runs[3]).toMatchObject({ scenario: 'y', overrides: ['a=0', 'a=2'] });
});

test('too many runs are refused', () => {
  const values = Array.from({ length: 33 }, (_, at) => `${at}`);
  expect(() => runsOf(['x'], [], { path: 'a', values })).toThrow(/at most 32/);
});
