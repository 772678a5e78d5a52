import { leastMsOf, levelsOf } from '../../../core/workflows/workflow';
import { aWorkflow, stage } from './fixtures';

test.each([
  [[stage('a', ['a'])], /cycle: a -> a/],
  [
    [stage('d', ['c']), stage('a'), stage('b', ['a', 'c']), stage('c', ['b'])],
    /cycle: c -> b -> c/,
  ],
  [[stage('a'), stage('b', ['x'])], /b.* comes after the unknown stage .*x.*; the stages are a, b/],
  [[stage('a'), stage('a')], /used twice/],
  [[stage('a'), stage('b', [], { action: 'guest/a' })], /guest\/a is named twice/],
  [[stage('a', [], { maxReplicas: 2 })], /only a driver can fan/],
])('a bad graph is refused with its reason: %#', (stages, reason) => {
  expect(() => aWorkflow(stages)).toThrow(reason);
});

test('the least time is the longest path at full width, in any order of declaration', () => {
  const { stages } = aWorkflow(
    [stage('d', ['b', 'c']), stage('b', ['a'], { maxReplicas: 4 }), stage('c', ['a']), stage('a')],
    { driver: 'guest/run' },
  );
  expect(levelsOf(stages)).toEqual([[3], [1, 2], [0]]);
  expect(leastMsOf(stages, ({ name }) => ({ a: 1, b: 400, c: 150, d: 10 })[name])).toBe(161);
});
