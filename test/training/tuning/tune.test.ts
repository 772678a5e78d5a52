import { searchSettings } from '../../../training/tuning/search';
import { whiskrank } from '../../support/cli';
import { moduleWriter } from '../../support/modules';

const aModule = moduleWriter();

test('the search goes round again when one setting moves the best of another', async () => {
  const losses = { r: 5, 'r:a=1': 6, 'r:b=1': 4, 'r:a=1:b=1': 3 };
  const tried = [];
  const trials = await searchSettings('r', { a: [1], b: [1] }, async (name) => {
    tried.push(name);
    return { name, loss: losses[name] };
  });
  expect(tried).toEqual(Object.keys(losses));
  expect(trials[0].name).toBe('r:a=1:b=1');
});

test("it finds a module's good setting, on other workloads than evaluate draws", async () => {
  const path = aModule(`export const version = 1, settings = { perCall: 1 };
    export const createPolicy = ({ settings }) => ({ candidates }) =>
      candidates.map(({ callsInFlight }) => settings.perCall * callsInFlight);`);
  const common = ['--episodes', '2', '--json'];
  const tuned = await whiskrank(['tune', path, '--try', 'perCall=2, -1', ...common]);
  const { trials, cases } = JSON.parse(tuned.stdout);
  expect(cases).toMatchObject([{ scenario: 'paper', episodes: 2, isInService: false }]);
  expect(trials.map(({ policy }) => policy.slice(path.length))).toEqual([
    ':perCall=-1',
    '',
    ':perCall=2',
  ]);
  const judged = await whiskrank(['evaluate', '--policy', trials[0].policy, ...common]);
  expect(JSON.parse(judged.stdout).policies[0].meanFctMs).not.toBeCloseTo(trials[0].meanMs);
});

test('it says so when the defaults are the best', async () => {
  const args = ['hiku-hold', '--try', 'patience=1', '--scenario', 'test/cli/commands/tiny.yaml'];
  expect((await whiskrank(['tune', ...args])).stdout).toMatch(/No setting .* does better/);
});

test.each([
  ['hiku-hold', 'patience', /SETTING=A,B/],
  ['hiku-hold', 'patience=1,soon', /patience.*number/],
  ['hiku-hold+faascache', 'patience=1', /faascache has no setting "patience"/],
])('%s --try %s is refused before any run', async (name, tries, message) => {
  const { code, stderr } = await whiskrank(['tune', name, '--try', tries]);
  expect(code).toBe(1);
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
});
