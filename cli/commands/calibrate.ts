import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { InputError } from '../../core/input-error';
import { OutputFile, refuseSharedFiles } from '../../evaluation/output-file';
import type { Calibration } from '../calibrate-simulator';
import { jsonOption } from '../options';

export function calibrateCommand(): Command {
  return new Command('calibrate')
    .description("fit the simulator's overheads to real runs, and report the error that remains")
    .requiredOption('--runs <dir>', 'the --out of `whiskrank compare`')
    .requiredOption('--out <file>', 'where to write the calibrated scenario')
    .option('--overwrite', 'replace that file')
    .addOption(jsonOption())
    .action(runCalibration);
}

async function runCalibration(options: {
  runs: string;
  out: string;
  overwrite?: boolean;
  json?: boolean;
}): Promise<void> {
  const { scenarioText } = await import('../../workloads/scenario-text.js');
  const { calibrate } = await import('../calibrate-simulator.js');
  const { readRealRuns, runsPath } = await import('../real-runs-file.js');
  refuseSharedFiles([runsPath(options.runs)], [options.out]);
  const real = await readRealRuns(options.runs);
  if (existsSync(options.out) && !options.overwrite) {
    throw new InputError(`${options.out} exists; choose another --out, or add --overwrite`);
  }
  const { scenario, ...calibration } = await calibrate(real);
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
    row.policy,
    ...[row.realMeanFctMs, row.simulatedMeanFctMs].map((ms) => `${seconds(ms)} s`),
    ...[row.error, row.errorBefore].map((share) => `${signedPercent(share)} %`),
  ]);
  console.log(
    terminalTable({ head: ['policy', 'real', 'simulated', 'error', 'before the fit'], rows }),
  );
}
