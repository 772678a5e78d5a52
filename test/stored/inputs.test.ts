import { readFileSync } from 'node:fs';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import { DARLY_INPUTS } from '../../core/workflows/darly/move-features';
import { inputsOf } from './input-states';
import { stored } from './stored';

// A user's model was trained on these values. Inputs that mean something else need a new name.
test.each([...FEATURE_SETS, DARLY_INPUTS])('$name gives the values of its release', (set) => {
  const released = JSON.parse(
    readFileSync(stored(`inputs/${set.name}.json`), 'utf8'),
    (_, value) => (typeof value === 'number' ? expect.closeTo(value, 4) : value),
  );
  for (const state of Object.values(released)) expect(set.featureNames).toEqual(Object.keys(state));
  expect(inputsOf(set.name)).toEqual(released);
});
