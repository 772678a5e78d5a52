import { availableParallelism } from 'node:os';
import { Command } from 'commander';
import type { ScenarioReplayRequest } from '../../live/replay/replay-scenario';
import {
  integerBetween,
  jsonOption,
  numberBetween,
  scenarioOption,
  seedOption,
  traceOption,
} from '../options';

interface ReplayOptions extends Omit<ScenarioReplayRequest, 'patienceMs'> {
  readonly patienceSeconds: number;
  readonly json?: boolean;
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
  const { problemOf } = await import('../../live/replay/replay.js');
  const { replayScenario } = await import('../../live/replay/replay-scenario.js');
  const { formatReplay } = await import('../print/replay.js');
  const request = { ...options, patienceMs: options.patienceSeconds * 1000 };
  const report = await replayScenario(request, (result) =>
    console.log(options.json ? JSON.stringify(result) : formatReplay(result)),
  );
  const problem = problemOf(report);
  if (!problem) return;
  // Throwing would exit at once, which could cut the report short in a pipe.
  console.error(`error: ${problem}`);
  process.exitCode = 1;
}
