import { RecentMap } from '../../lib/recent-map';

test('a key in use outlasts any number of others, within the limit', () => {
  const map = new RecentMap(10);
  const busy = {};
  map.set('busy', busy);
  for (let key = 0; key < 100; key++) {
    map.set(`${key}`, key);
    expect(map.get('busy')).toBe(busy);
    expect(map.entries().length).toBeLessThanOrEqual(10);
  }
  expect([map.get('0'), map.get('99')]).toEqual([undefined, 99]);
});

test('taking keys pushes no others out', () => {
  const map = new RecentMap(20);
  const keys = Array.from({ length: 15 }, (_, index) => `${index}`);
  for (const key of keys) map.set(key, key);
  expect(keys.map((key) => map.take(key))).toEqual(keys);
  expect(map.entries()).toEqual([]);
});
