import { InputError, loadScenario } from '../../library';
import { whiskrank } from '../support/cli';
import { outcomesOf } from '../support/modules';

const TINY = 'test/cli/commands/tiny.yaml';
const fewest = ({ candidates }) => candidates.map(({ callsInFlight }) => -callsInFlight);

test('a comparison is the one that `evaluate --json` prints', async () => {
  const scenario = await loadScenario(TINY, { seed: 4, set: { 'invokers.0.count': 3 } });
  const own = await scenario.compare(['stock', 'hiku+faascache'], { episodes: 3 });
  const { stdout } = await whiskrank([
    ...['evaluate', '--scenario', TINY, '--seed', '4', '--set', 'invokers.0.count=3'],
    ...['--policy', 'stock,hiku+faascache', '--episodes', '3', '--json'],
  ]);
  expect(JSON.parse(JSON.stringify(own))).toEqual(JSON.parse(stdout));
  expect(own.cluster.invokers).toBe(3);
});

test('a result says which version made it, and changes its hash with its scenario', async () => {
  const compare = async (set) => (await loadScenario(TINY, { set })).compare(['hiku']);
  const [plain, larger] = [await compare({}), await compare({ 'invokers.0.count': 3 })];
  expect(plain.version).toBe((await whiskrank(['--version'])).stdout.trim());
  expect(plain.inputs.scenario).toMatch(/^[0-9a-f]{64}$/);
  expect(larger.inputs.scenario).not.toBe(plain.inputs.scenario);
});

test('episodes that are stepped side by side end as they do when each is run', async () => {
  const scenario = await loadScenario('paper');
  const steps = [await scenario.begin(), await scenario.begin({ episode: 1 })];
  const calls = [[], []];
  while (steps.some(({ isOver }) => !isOver)) {
    for (const [at, step] of steps.entries()) {
      if (step.isOver) continue;
      steps[at] = await step.decide(fewest(step.request));
      calls[at].push(...steps[at].calls);
    }
  }
  for (const episode of [0, 1]) {
    const run = await scenario.run('least-connections', { episode });
    expect(outcomesOf(calls[episode])).toEqual(outcomesOf(run.calls));
    expect(steps[episode].usage.containerStarts).toBe(run.usage.containerStarts);
  }
});

test('a bad decision leaves its step open, and a step is decided only once', async () => {
  const step = await (await loadScenario(TINY)).begin();
  await expect(step.decide([1])).rejects.toThrow(/array of 2 finite scores/);
  expect((await step.decide([1, 0])).isOver).toBe(false);
  await expect(step.decide([1, 0])).rejects.toThrow(/has been decided/);
  expect(() => step.estimates.demand()).toThrow(/has been decided/);
});

test('a call that is held to the last goes at the limit', async () => {
  let step = await (await loadScenario(TINY)).begin({ holds: true });
  while (step.calls.length === 0) step = await step.decide({ scores: [1, 0], hold: true });
  expect(step.calls[0].heldMs).toBeCloseTo(4900);
});

test('mistakes are input errors', async () => {
  const scenario = await loadScenario(TINY);
  const mistakes = [
    () => loadScenario('nowhere'),
    () => loadScenario(TINY, { seed: -1 }),
    () => scenario.run('fastest'),
    () => scenario.run({ version: 1, createPolicy: () => fewest }),
    () => scenario.run('hiku', { episode: 0.5 }),
    () => scenario.compare([]),
    () => scenario.compare(['hiku', 'hiku']),
  ];
  for (const mistake of mistakes) await expect(mistake()).rejects.toBeInstanceOf(InputError);
});
