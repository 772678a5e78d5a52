import { readFileSync } from 'node:fs';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import { DARLY_INPUTS } from '../../core/workflows/darly/move-features';
import { inputsOf } from './input-states';
import { stored } from './stored';

const RELEASED = [...FEATURE_SETS, DARLY_INPUTS].filter(({ name }) => name !== 'whiskrank-50');

// A user's model was trained on these values. Inputs that mean something else need a new name.
test.each(RELEASED)('$name gives the values of its release', (set) => {
  const released = JSON.parse(
    readFileSync(stored(`inputs/${set.name}.json`), 'utf8'),
    (_, value) => (typeof value === 'number' ? expect.closeTo(value, 4) : value),
  );
  for (const state of Object.values(released)) expect(set.featureNames).toEqual(Object.keys(state));
  expect(inputsOf(set.name)).toEqual(released);
});

test('whiskrank-50 begins with whiskrank-44, and gives the values that the shipped model learned', () => {
  const wide = inputsOf('whiskrank-50');
  expect(wide).toMatchObject(inputsOf('whiskrank-44'));
  const added = Object.entries(wide).map(([state, inputs]) => {
    const columns = Object.entries(inputs).slice(44);
    return [state, ...columns.map(([name, rows]) => `${name}: ${rows.map((x) => x.toFixed(3))}`)];
  });
  expect(added).toMatchSnapshot();
});
