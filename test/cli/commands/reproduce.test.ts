import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reproduceCommand } from '../../../cli/commands/reproduce';
import { provenanceOf } from '../../../evaluation/provenance';
import type { ReproductionReport } from '../../../training/reproduction/report';
import { madeUpDay } from '../../support/azure-archive';
import { scratchFolder, whiskrank } from '../../support/cli';

const scratch = scratchFolder();
const trace = join(scratch, 'day.csv');

test('runs the three experiments on a trace, and prints one object', async () => {
  writeFileSync(trace, madeUpDay());
  const options = ['--trace', trace, '--episodes', '2', '--repeats', '1', '--seed', '7', '--json'];
  const { code, stdout, stderr } = await whiskrank(['reproduce', ...options]);
  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringMatching(/training on/) });
  const report: ReproductionReport = JSON.parse(stdout);
  expect(report).toMatchObject({ simulated: true, arrivals: 'day.csv', seed: 7 });
  const { version, inputs } = await provenanceOf({ scenario: 'paper', trace });
  expect(report).toMatchObject({
    version,
    inputs: { scenario: inputs.scenario, trace: inputs.trace },
  });

  const rows = [...report.tableIV, report.tableV].flatMap((table) => table.rows);
  expect(rows).toHaveLength(30);
  for (const { simulated, paper } of rows) {
    expect(Object.keys(simulated)).toEqual(Object.keys(paper));
    expect(simulated.hashing).toBe(100);
    expect(Math.min(...Object.values(simulated))).toBeGreaterThan(0);
  }
  const models = report.workloads.map(({ policies }) => policies.at(-1)!.model);
  expect(new Set(models).size).toBe(3);
});

// Every case names a trace that is absent, so that none can start a download.
test.each([
  [[], /no such file/],
  [['--episodes', '1'], /whole number from 2/],
  [['--repeats', '0'], /whole number from 1/],
  [['--mirror', 'trace.tar.xz'], /Expected an http or https URL/],
  [['--cache', scratch], /cannot be used with/],
])('refuses %j', async (options, message) => {
  const command = reproduceCommand()
    .exitOverride()
    .configureOutput({ writeErr: () => {} });
  const args = ['--trace', join(scratch, 'absent.csv'), ...options];
  await expect(command.parseAsync(args, { from: 'user' })).rejects.toThrow(message);
});
