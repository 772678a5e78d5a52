import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { herdingModel } from '../../support/bad-models';
import { scratchFolder, whiskrank } from '../../support/cli';
import { describeWithSharedData, sharedData } from '../../support/shared-data';

const scratch = scratchFolder();
const PAPERS_POLICIES = ['--policy', 'hashing,greedy,round-robin,least-connections,faasrank'];

async function evaluate(...args) {
  const { code, stdout, stderr } = await whiskrank(['evaluate', '--json', ...args]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

function expectPapersOrder({ policies }) {
  const meanMs = Object.fromEntries(policies.map(({ policy, meanFctMs }) => [policy, meanFctMs]));
  expect(meanMs.greedy).toBeGreaterThan(meanMs.hashing);
  expect(meanMs['round-robin']).toBeLessThan(meanMs.hashing);
  expect(meanMs['least-connections']).toBeLessThan(meanMs.hashing);
  expect(meanMs.faasrank).toBeLessThan(0.77 * meanMs.hashing);
}

test("synthetic arrivals are called so, and give the paper's order", async () => {
  const result = await evaluate(...PAPERS_POLICIES, '--episodes', '30');
  expect(result).toMatchObject({ simulated: true, synthetic: true });
  expect(new Set(result.policies.map(({ calls }) => calls)).size).toBe(1);
  expectPapersOrder(result);
});

describeWithSharedData('evaluate on the held-out trace', () => {
  test("gives the paper's order", async () => {
    const result = await evaluate(
      ...PAPERS_POLICIES,
      ...['--episodes', '30', '--trace', sharedData('test', 'invocations.csv')],
    );
    expect(result.synthetic).toBe(false);
    expectPapersOrder(result);
  });
});

test("a policy's result depends on the seed, and not on what runs beside it", async () => {
  const run = async (policy, seed) =>
    (await evaluate('--episodes', '2', '--policy', policy, '--seed', seed)).policies.at(-1);
  const alone = await run('random', '5');
  expect(await run('hashing, Random', '5')).toEqual({
    ...alone,
    relativeDifference: expect.any(Number),
    relativeDifferenceInterval: expect.any(Object),
    relativeDelayDifference: expect.any(Number),
    relativeDelayDifferenceInterval: expect.any(Object),
  });
  expect((await run('random', '6')).meanFctMs).not.toBe(alone.meanFctMs);
});

test('the table says that it is simulated and synthetic', async () => {
  const { stdout } = await whiskrank(['evaluate', '--episodes', '1']);
  expect(stdout).toMatch(/^Simulated[^]*synthetic[^]*faasrank .* s .*-\d+\.\d %/);
});

test("a network's trips of the guard are counted and told, and a rule has none", async () => {
  const herding = join(scratch, 'herding.onnx');
  writeFileSync(herding, herdingModel());
  const args = ['--policy', `greedy,${herding}`, '--episodes', '2'];
  const [rule, network] = (await evaluate(...args)).policies;
  expect(rule.guardTrips).toBe(0);
  expect(network.guardTrips).toBeGreaterThanOrEqual(2);
  const { stdout } = await whiskrank(['evaluate', ...args]);
  expect(stdout.match(/The guard tripped \d+ times under [^,]+/g)).toEqual([
    `The guard tripped ${network.guardTrips} times under ${herding}`,
  ]);
});

test.each([
  [['--policy', 'fastest'], /unknown policy "fastest"; use hashing.*stock, fpc, fpc-tuned/],
  [['--policy', 'absent.onnx'], /cannot use the model absent.onnx/],
  [['--policy', ','], /at least one policy/],
  [['--policy', 'greedy', '--reference', 'random'], /reference "random" is not compared/],
  [['--policy', 'fpc:speed=2'], /fpc has no setting "speed"/],
  [['--sweep', 'tenants'], /write it as PATH=A,B,C/],
  [['--sweep', 'tenants=1,none'], /with tenants=none/],
  [['--sweep', 'tenants=1', '--sweep', 'warmUpMs=0'], /one field at a time/],
  [['--scenario', 'paper', '--scenario', 'mulambda'], /must be the only --scenario/],
  [['--policy', 'hiku', '--match-memory'], /needs stock or hashing/],
  [['--episodes', '0'], /whole number from 1/],
  [['--scenario', 'nowhere'], /nowhere/],
  [['--trace', 'absent.csv'], /absent.csv/],
])('%j gets one line and a failure', async (args, message) => {
  const { code, stdout, stderr } = await whiskrank(['evaluate', ...args]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
});

test('a policy can name its keeper, and the verdict gives the memory that it could save', async () => {
  const { stdout } = await whiskrank([
    ...['evaluate', '--scenario', 'service-small', '--episodes', '2'],
    ...['--policy', 'stock,HIKU+FaasCache', '--match-memory'],
  ]);
  expect(stdout).toContain(
    'Keepers of containers: faascache. They need the plugin in the invokers.',
  );
  expect(stdout).toMatch(/hiku\+faascache adds[^]*match(es)?\s+stock's\s+delay/);
});

test('--containers compares keepers on a cluster in service', async () => {
  const { stdout } = await whiskrank([
    ...['evaluate', '--json', '--scenario', 'service-small', '--set', 'service.memory=tight'],
    ...['--episodes', '1', '--policy', 'hiku', '--containers', 'stock,whiskrank-prepare'],
  ]);
  const [plain, kept] = JSON.parse(stdout).policies;
  expect([plain.policy, kept.policy]).toEqual(['hiku', 'hiku+whiskrank-prepare']);
  expect([plain.keeper, kept.keeper]).toEqual([undefined, 'whiskrank-prepare']);
  expect(kept.coldStarts).toBeLessThan(0.8 * plain.coldStarts);
  expect([plain.preparations, kept.preparations > 0]).toEqual([0, true]);
});
