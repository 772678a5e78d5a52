import { FrequentNames } from '../../lib/frequent-names';

test('frequent names are found though they come late and amid many, and few are kept', () => {
  const names = new FrequentNames(32);
  for (let at = 0; at < 10_000; at++) {
    names.add(`once-${at}`);
    if (at > 5000 && at % 4 === 0) names.add('busiest');
    if (at > 2000 && at % 10 === 0) names.add('busy');
  }
  expect(names.top(2)).toEqual(['busiest', 'busy']);
  expect(names.top(Infinity).length).toBeLessThanOrEqual(32);
});
