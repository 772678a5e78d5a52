import { Command } from 'commander';
import type { LiveComparison } from '../../live/compare/compare-live';
import { printNotices } from '../../adapters/process/notices';
import {
  addTestbedOptions,
  integerBetween,
  jsonOption,
  policiesOption,
  seedOption,
  traceOption,
} from '../options';

/** With the strongest rule that holds calls, and the strongest that does not. */
const POLICIES = [
  'stock',
  'least-connections',
  'hiku',
  'earliest-finish',
  'hiku-hold',
  'faasrank',
  'whiskrank',
  'whiskrank-hold',
];

interface CompareOptions extends LiveComparison {
  readonly policy: string[];
  readonly reference?: string;
  readonly fairness?: boolean;
  readonly json?: boolean;
}

export function compareCommand(): Command {
  return addTestbedOptions(new Command('compare'))
    .description('compare policies on real OpenWhisk, in turns, on a testbed that it resets')
    .requiredOption('--scenario <name-or-file>', 'sized for the testbed, as it is played unscaled')
    .addOption(traceOption())
    .addOption(policiesOption('policy names, .onnx files, or "stock" for no plugin', POLICIES))
    .option('--episodes <n>', 'workloads for each policy', integerBetween(1, 1000), 5)
    .addOption(seedOption())
    .option(
      '--reference <name>',
      'the policy to compare with (default: stock, hashing or the first)',
    )
    .option('--fairness', "also print each function's mean as a percentage of the reference's")
    .requiredOption('--out <dir>', 'the folder for the runs, the report and a CSV of the calls')
    .option('--resume', 'run only what that folder lacks')
    .addOption(jsonOption())
    .action(compare);
}

async function compare(options: CompareOptions): Promise<void> {
  const { chooseReference } = await import('../../evaluation/comparison.js');
  const { openOutputs } = await import('../../evaluation/outputs.js');
  const summary = await import('../../evaluation/real-comparison.js');
  const { entryOf, recordRuns } = await import('../../live/compare/compare-live.js');
  const { reportPaths } = await import('../../live/compare/comparison-folder.js');
  const { openSimulation } = await import('../../evaluation/open-simulation.js');
  const { printComparison } = await import('../print-comparison.js');
  const named = await Promise.all(options.policy.map(entryOf));
  const entries = [...new Map(named.map((entry) => [entry.name, entry])).values()];
  const reference = chooseReference(
    entries.map(({ name }) => name),
    options.reference,
  );
  const opened = await openSimulation(options);
  printNotices(opened.source);

  const real = await recordRuns(entries, opened, options);
  const { out, seed } = options;
  const outputs = await openOutputs({ ...reportPaths(out), seed }, new Map());
  const comparison = await summary.compareRealRuns(real, { reference }, outputs.record);
  const run = summary.runOf(real);
  const notices = summary.noticesOf(real);
  const written = await outputs.finish({ run, notices, comparison });
  const coldStartGuesses = summary.coldStartGuesses(real);
  printNotices({ notices });
  if (options.json) {
    console.log(JSON.stringify({ ...run, ...comparison, coldStartGuesses, notices, ...written }));
    return;
  }
  printComparison({ run, comparison }, options);
  const [precision, recall] = Object.values(coldStartGuesses).map((share) =>
    share === null ? 'unknown' : `${(100 * share).toFixed(1)} %`,
  );
  console.log(`The agent's guesses of cold starts: precision ${precision}, recall ${recall}`);
  console.log(`Calls: ${written.callsOut}\nReport: ${written.report}`);
}
