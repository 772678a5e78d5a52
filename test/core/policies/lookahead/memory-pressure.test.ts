import { memoryPressureOf } from '../../../../core/policies/lookahead/memory-pressure';
import { anAction } from '../../../support/cluster';

function pressureOf(unreservedMb, usableCount, action = anAction(), ownShare = 0) {
  const peers = unreservedMb.map((freeMb) => ({ memoryMb: 1024, unreservedMb: freeMb }));
  return memoryPressureOf({ peers, usableCount, action }, ownShare);
}

test('an empty cluster has none, even for an action that fills an invoker', () => {
  expect(pressureOf([1024, 1024], 2, anAction('guest/huge', { memoryMb: 1024 }))).toBe(0);
});

test('a full one has all, however long its queues are', () => {
  expect(pressureOf([0, -4096], 2)).toBe(1);
});

test('at the same share of memory, a small cluster has more than a large one', () => {
  expect(pressureOf([256, 256], 2)).toBeCloseTo(0.295, 3);
  expect(pressureOf([256, 256], 200)).toBeLessThan(0.001);
});

test.each([
  [0.25, 0.996],
  [0.7, 0.76],
  [1, 0],
])("with %d of the calls in flight the action's own, a full cluster has %d", (share, pressure) => {
  expect(pressureOf([0, 0], 2, anAction(), share)).toBeCloseTo(pressure, 2);
});
