import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, whiskrank } from '../../support/cli';

const folder = scratchFolder();
const HEROFAKE = readFileSync('workloads/scenarios/herofake.yaml', 'utf8');

test("herofake's figures stand beside the paper's, and the shipped model is ahead of it", async () => {
  const report = join(folder, 'report.html');
  const policies = ['--policy', 'knative,herofake,whiskrank-deadline'];
  const args = ['evaluate', '--scenario', 'herofake', ...policies, '--json', '--report', report];
  const [knative, herofake, learned] = JSON.parse((await whiskrank(args)).stdout).policies;
  expect(herofake.calls).toBe(50_000);
  expect(herofake.deadlineMissRate).toBeLessThan(0.5 * knative.deadlineMissRate);
  // The authors' simulator, HeROsim, gives 45.6 % and these two energies for such a workload.
  expect(knative.deadlineMissRate).toBeCloseTo(0.456, 1);
  expect(knative.energyKwh).toBeCloseTo(0.2099, 2);
  expect(herofake.energyKwh).toBeCloseTo(0.1861, 2);
  expect(herofake.nodesUsedShare).toBeLessThan(0.4);
  expect(learned.deadlineMissRate).toBeLessThan(0.75 * herofake.deadlineMissRate);
  expect(learned.energyKwh).toBeLessThan(herofake.energyKwh);
  expect(readFileSync(report, 'utf8')).toMatch(/by function[^]*vgg19[^]*beside HeROfake[^]*-35 %/);
});

test('a scenario that has none of it reports none of it', async () => {
  const args = ['evaluate', '--policy', 'herofake', '--episodes', '1', '--json'];
  const { stdout } = await whiskrank(args);
  expect(JSON.parse(stdout).policies).toHaveLength(1);
  expect(stdout).not.toMatch(/deadline|energy|nodes|published/);
});

test('a scenario cannot name a module to run', async () => {
  const path = join(folder, 'module.yaml');
  writeFileSync(path, HEROFAKE.replace('- knative+random', '- examples/warm-first.mjs'));
  const { code, stderr } = await whiskrank(['evaluate', '--scenario', path]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/is not built in/) });
});

test('train --objective writes its weights on the card, and resumes only with the same', async () => {
  const scenario = ['--scenario', 'testbed/cases/deadlines.yaml', '--processes', '1'];
  const train = (objective, ...more) =>
    whiskrank([
      'train',
      '--objective',
      objective,
      ...scenario,
      '--episodes',
      '4',
      '--out',
      join(folder, 'run'),
      ...more,
    ]);
  expect((await train('energy')).stderr).toMatch(/weighs energy.*has no busyWatts/);
  const { card } = JSON.parse((await train('deadlines,time=0.1', '--json')).stdout);
  expect(readFileSync(card, 'utf8')).toContain('time=0.1,deadlines=1,energy=0,nodes=0');
  expect((await train('deadlines', '--resume')).stderr).toMatch(/is of another run/);
});
