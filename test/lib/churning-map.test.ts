import { ChurningMap } from '../../lib/churning-map';
import { Random } from '../../lib/random';

test('it holds what a Map would, in the same order, across many renewals', () => {
  const random = new Random('churn');
  const churning = new ChurningMap<number>();
  const plain = new Map<string, number>();
  for (let step = 0; step < 20_000; step++) {
    const key = String(random.index(40));
    const isDeletion = random.uniform() < 0.5;
    for (const map of [churning, plain]) {
      if (isDeletion) map.delete(key);
      else map.set(key, step);
    }
    if (step % 50 > 0) continue;
    expect([...churning.values()]).toEqual([...plain.values()]);
    expect([churning.size, churning.get(key)]).toEqual([plain.size, plain.get(key)]);
  }
});

test('after much churn it has left its first Map behind', () => {
  const map = new ChurningMap<number>();
  const first = map['entries'];
  for (let value = 0; value < 2000; value++) {
    map.set(String(value), value);
    map.delete(String(value));
  }
  expect(map['entries']).not.toBe(first);
});

test('a walk does not meet what was deleted during it, however much that is', () => {
  const map = new ChurningMap<number>();
  for (let value = 0; value < 10_000; value++) map.set(String(value), value);
  const met = [];
  for (const value of map.values()) {
    met.push(value);
    map.delete(String(value));
    map.delete(String(value + 1));
  }
  expect(met).toEqual(Array.from({ length: 5000 }, (_, index) => 2 * index));
  expect(map.size).toBe(0);
});
