import { openWhiskSchedulerNamed } from '../../core/registry/openwhisk-schedulers';
import { ruleNamed } from '../../core/registry/policies';
import { chooseReference } from '../../evaluation/comparison';
import { keeperNamed } from '../../core/registry/keepers';
import { withKeepers } from '../../evaluation/with-keepers';

function entrants(policies, keepers) {
  const resolved = policies.map((name) => openWhiskSchedulerNamed(name) ?? ruleNamed(name));
  return withKeepers(resolved, (keepers ?? ['stock']).map(keeperNamed)).map(({ name, keeper }) => [
    name,
    keeper?.name,
  ]);
}

test('one keeper leaves the names alone, and stock joins a `hashing` that it keeps', () => {
  expect(entrants(['hashing', 'fpc'], ['whiskrank', 'WhiskRank'])).toEqual([
    ['stock', undefined],
    ['hashing', 'whiskrank'],
    ['fpc', undefined],
  ]);
});

test('several keepers give each policy a row for each', () => {
  expect(entrants(['stock', 'hiku'], ['stock', 'knative'])).toEqual([
    ['stock', undefined],
    ['hiku', undefined],
    ['hiku+knative', 'knative'],
  ]);
});

test('a row with settings and a keeper can be the reference', () => {
  const name = 'hiku-hold:patience=2+faascache';
  expect(chooseReference(['stock', name], name)).toBe(name);
});
