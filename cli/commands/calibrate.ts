import { Command } from 'commander';
import type { CalibrationReport, CalibrationRequest } from '../../live/calibrate/calibrate-folders';
import { jsonOption } from '../options';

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

async function runCalibration(options: CalibrationRequest & { json?: boolean }): Promise<void> {
  const { calibrateFolders } = await import('../../live/calibrate/calibrate-folders.js');
  const calibration = await calibrateFolders(options);
  if (options.json) return console.log(JSON.stringify(calibration));
  await printErrors(calibration);
  console.log(`Scenario: ${calibration.scenario}`);
}

async function printErrors(calibration: CalibrationReport): Promise<void> {
  const { percent, seconds, signedPercent } = await import('../../evaluation/tables.js');
  const { terminalTable } = await import('../print/terminal-table.js');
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
  console.log('Their added delay and cold starts:');
  const ofDelay = policies.map((row) => [
    row.scenario,
    row.policy,
    ...[row.realMeanDelayMs, row.simulatedMeanDelayMs].map((ms) => `${ms.toFixed(0)} ms`),
    `${signedPercent(row.delayError)} %`,
    ...[row.realColdStartRate, row.simulatedColdStartRate].map(percent),
  ]);
  const head = [
    'scenario',
    'policy',
    'real',
    'simulated',
    'error',
    'cold, real',
    'cold, simulated',
  ];
  console.log(terminalTable({ head, rows: ofDelay }));
}
