import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, whiskrank } from '../../support/cli';

const folder = scratchFolder();

test('darly meets most targets with fewer resources, and the report shows its actions', async () => {
  const report = join(folder, 'report.html');
  const args = ['--scenario', 'darly', '--policy', 'fixed,fixed-all,darly', '--episodes', '2'];
  const { stdout } = await whiskrank(['evaluate', ...args, '--json', '--report', report]);
  const [fixed, all, darly] = JSON.parse(stdout).policies;
  expect(darly.deadlines.map((row) => [row.function, row.calls])).toEqual([
    ['loose', 600],
    ['strict', 400],
  ]);
  expect(darly.deadlineMissRate).toBeLessThan(fixed.deadlineMissRate / 4);
  expect(darly.meanReplicas).toBeLessThan(all.meanReplicas);
  expect(darly.meanInvokers).toBeLessThan(all.meanInvokers);
  expect(readFileSync(report, 'utf8')).toMatch(
    /each target[^]*QoS quotient and actions[^]*migrate/,
  );
});

test('a model of train --preset darly runs under any mapper', async () => {
  const scenario = ['--scenario', 'test/cli/commands/tiny-workflow.yaml'];
  const args = [
    'train',
    '--preset',
    'darly',
    ...scenario,
    '--episodes',
    '2',
    '--out',
    join(folder, 'run'),
  ];
  const { model } = JSON.parse((await whiskrank([...args, '--json'])).stdout);
  const { stdout } = await whiskrank([
    'evaluate',
    ...scenario,
    '--policy',
    `${model}-custom`,
    '--episodes',
    '1',
    '--json',
  ]);
  expect(JSON.parse(stdout).policies[0].meanReplicas).toBeGreaterThanOrEqual(2);
});

test.each([
  [['evaluate', '--policy', 'whiskrank-custom'], /plans no workflows/],
  [['train', '--scenario', 'darly', '--out', folder], /takes --preset darly/],
  [['train', '--preset', 'darly', '--scenario', 'paper', '--out', folder], /has no workflow/],
])('%j is refused', async (args, reason) => {
  expect(await whiskrank(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
});
