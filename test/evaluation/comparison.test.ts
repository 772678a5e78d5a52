import { chooseReference, compareRuns } from '../../evaluation/comparison';
import { fairnessCaption, fairnessTable } from '../../evaluation/tables';

/** `timesOf(policy, episode)` lists each call's function and completion time. */
function compare(names, episodes, timesOf) {
  const callsOf = async ({ name }, workload) =>
    timesOf(name, workload).map(([functionName, fctMs]) => ({ functionName, fctMs, cold: false }));
  return compareRuns(callsOf, { policies: names.map((name) => ({ name })), episodes });
}

test.each([
  [['greedy', 'hashing'], undefined, 'hashing'],
  [['greedy', 'random'], undefined, 'greedy'],
  [['hashing', 'random'], 'Random', 'random'],
  [['hashing', 'Mine.mjs'], 'Mine.mjs', 'Mine.mjs'],
])('among %j, asking for %s makes %s the reference', (names, wanted, expected) => {
  expect(chooseReference(names, wanted)).toBe(expected);
});

test('functions are pooled by name over episodes that differ, worst first', async () => {
  const times = {
    hashing: [
      { a: 100, b: 400 },
      { a: 300, c: 200 },
    ],
    mine: [
      { a: 50, b: 600 },
      { a: 50, c: 100 },
    ],
  };
  const { policies, fairness } = await compare(['mine', 'hashing'], 2, (policy, episode) =>
    Object.entries(times[policy][episode]),
  );
  expect(policies[0].relativeDifference).toBeCloseTo(-0.2);
  expect(
    fairness.functions.map((row) => [row.function, row.calls, row.percentOfReference.mine]),
  ).toEqual([
    ['b', 1, 150],
    ['c', 1, 50],
    ['a', 2, 25],
  ]);
  expect(fairness.policies[0]).toEqual({
    policy: 'mine',
    slowerFunctions: 1,
    worstFunction: 'b',
    worstPercent: 150,
  });
});

test('with very many functions, the lists are cut and say so', async () => {
  const comparison = await compare(['hashing', 'mine'], 1, (policy) =>
    Array.from({ length: 20_005 }, (_, at) => [`f${at}`, policy === 'mine' ? 101 + at : 100]),
  );
  expect(comparison.fairness.functions).toHaveLength(1000);
  expect(fairnessTable(comparison, 1).rows).toEqual([
    ['f19999', '1', '0.100 s', '20100.0'],
    ['worst of all', '', '', '20100.0'],
    ['functions slower', '', '', '20000'],
  ]);
  expect(fairnessCaption(comparison, 1)).toMatch(/1 of 20000 functions. 5 calls .* left out/);
});

test('the reference may be spelt in any way that a policy may', () => {
  const names = ['hashing', 'hermod:callsPerCore=1'];
  expect(chooseReference(names, 'Hermod:calls-per-core=1')).toBe(names[1]);
});
