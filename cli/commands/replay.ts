import { availableParallelism } from 'node:os';
import { Command } from 'commander';
import { printNotices } from '../../adapters/process/notices';
import {
  integerBetween,
  jsonOption,
  numberBetween,
  scenarioOption,
  seedOption,
  traceOption,
} from '../options';
import { reserveOutputs } from '../../adapters/files/output-paths';

interface ReplayOptions {
  scenario: string;
  trace?: string;
  seed: number;
  minCalls: number;
  cores: number;
  timeScale?: number;
  workScale?: number;
  patienceSeconds: number;
  callsOut?: string;
  json?: boolean;
}

export function replayCommand(): Command {
  return new Command('replay')
    .description('fire a workload at a live OpenWhisk cluster and report its completion times')
    .addOption(scenarioOption())
    .addOption(traceOption())
    .addOption(seedOption())
    .option('--min-calls <n>', 'append episodes until there are n calls', integerBetween(1, 1e6), 1)
    .option('--cores <n>', "the cluster's cores", numberBetween(0.1, 1e6), availableParallelism())
    .option(
      '--time-scale <x>',
      'multiply the time between calls (default: to fit the cores)',
      numberBetween(0.001, 10_000),
    )
    .option(
      '--work-scale <x>',
      "multiply the actions' CPU time (default: to fit the cores)",
      numberBetween(0, 1000),
    )
    .option(
      '--patience-seconds <n>',
      'count calls as lost once no record has arrived for this long',
      integerBetween(1, 86_400),
      180,
    )
    .option('--calls-out <file>', 'write one JSON line for each call')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `
Variables:
  WHISKRANK_OPENWHISK_URL, WHISKRANK_OPENWHISK_AUTH  (default: wsk's properties)
  WHISKRANK_COUCHDB_URL, WHISKRANK_COUCHDB_USER, WHISKRANK_COUCHDB_PASSWORD
  WHISKRANK_COUCHDB_DATABASE                         (default: whisk_activations)`,
    )
    .action(runReplay);
}

async function runReplay(options: ReplayOptions): Promise<void> {
  const { OutputFile } = await import('../../evaluation/output-file.js');
  const { loadScenario } = await import('../../workloads/load-scenario.js');
  const { openWorkloadSource } = await import('../../workloads/workload-source.js');
  const { readClusterSettings } = await import('../../adapters/openwhisk/settings.js');
  const { connectCluster, replay } = await import('../../live/replay/replay.js');
  const { formatReport, problemOf } = await import('../../live/replay/format-report.js');
  const { workloadInputs } = await import('../../workloads/workload-inputs.js');

  reserveOutputs(await workloadInputs(options), [options.callsOut]);
  const scenario = await loadScenario(options.scenario);
  const cluster = await connectCluster(await readClusterSettings(process.env));
  const source = await openWorkloadSource(scenario, options.trace);
  printNotices(source);
  // Opened now, so that a bad path does not cost a whole replay.
  const callsFile = options.callsOut === undefined ? undefined : new OutputFile(options.callsOut);
  try {
    const request = { ...options, scenario, source, patienceMs: options.patienceSeconds * 1000 };
    const { report, records } = await replay(cluster, request, console.error);
    console.log(options.json ? JSON.stringify(report) : formatReport(report));
    callsFile?.write(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    const problem = problemOf(report);
    if (problem) {
      // Not thrown: exiting at once could cut the report short in a pipe.
      console.error(`error: ${problem}`);
      process.exitCode = 1;
    }
  } finally {
    callsFile?.close();
  }
}
