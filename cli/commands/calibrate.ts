import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { InputError } from '../../lib/input-error';
import { OutputFile } from '../../evaluation/output-file';
import type { Calibration } from '../../live/calibrate/calibrate-simulator';
import { jsonOption } from '../options';
import { reserveOutputs } from '../../adapters/files/output-paths';
import { modelPathOf } from '../../adapters/policies/resolve-policy';

export function calibrateCommand(): Command {
  return new Command('calibrate')
    .description("fit the simulator's overheads to real runs, and report the error that remains")
    .requiredOption(
      '--runs <dir...>',
      'the --out of `whiskrank compare`, or several of one testbed',
    )
    .option('--check <dir...>', 'other runs to predict (default: every second episode of --runs)')
    .requiredOption('--out <file>', 'where to write the scenario of the first --runs, calibrated')
    .option('--overwrite', 'replace that file')
    .addOption(jsonOption())
    .action(runCalibration);
}

async function runCalibration(options: {
  runs: string[];
  check?: string[];
  out: string;
  overwrite?: boolean;
  json?: boolean;
}): Promise<void> {
  const { scenarioText } = await import('../../workloads/scenario-text.js');
  const { calibrate } = await import('../../live/calibrate/calibrate-simulator.js');
  const { readRealRuns, runsPath } = await import('../../live/compare/real-runs-file.js');
  const [fittedPaths, checkedPaths] = [options.runs.map(runsPath), options.check?.map(runsPath)];
  const seen = checkedPaths?.find((path) => fittedPaths.includes(path));
  if (seen) throw new InputError(`${seen} is fitted on, so it cannot be the check too`);
  const comparisons = await Promise.all(options.runs.map(readRealRuns));
  const checks = options.check && (await Promise.all(options.check.map(readRealRuns)));
  const models = [...comparisons, ...(checks ?? [])].flatMap(({ policies }) =>
    policies.map(({ name }) => modelPathOf(name)),
  );
  reserveOutputs([...fittedPaths, ...(checkedPaths ?? []), ...models], [options.out]);
  if (existsSync(options.out) && !options.overwrite) {
    throw new InputError(`${options.out} exists; choose another --out, or add --overwrite`);
  }
  const { scenario, ...calibration } = await calibrate(comparisons, checks);
  const file = new OutputFile(options.out);
  file.write(scenarioText(scenario));
  file.close();
  if (options.json) {
    console.log(JSON.stringify({ ...calibration, scenario: file.path }));
    return;
  }
  await printErrors(calibration);
  console.log(`Scenario: ${file.path}`);
}

async function printErrors(calibration: Omit<Calibration, 'scenario'>): Promise<void> {
  const { seconds, signedPercent } = await import('../../evaluation/tables.js');
  const { terminalTable } = await import('../../evaluation/terminal-table.js');
  const { overheads, fittedEpisodes, checkedEpisodes, policies } = calibration;
  const values = Object.entries(overheads).filter(([, value]) => value !== undefined);
  console.log(
    `Fitted on ${fittedEpisodes} episodes: ${values.map((pair) => pair.join(' ')).join(', ')}`,
  );
  console.log(`Mean completion time in the other ${checkedEpisodes}:`);
  const rows = policies.map((row) => [
    row.scenario,
    row.policy,
    ...[row.realMeanFctMs, row.simulatedMeanFctMs].map((ms) => `${seconds(ms)} s`),
    ...[row.error, row.errorBefore].map((share) => `${signedPercent(share)} %`),
  ]);
  console.log(
    terminalTable({
      head: ['scenario', 'policy', 'real', 'simulated', 'error', 'before the fit'],
      rows,
    }),
  );
}
