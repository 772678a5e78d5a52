import { Command } from 'commander';
import { printNotices } from '../../adapters/process/notices';
import type { LiveComparisonRequest } from '../../live/compare/compare-live';
import {
  addTestbedOptions,
  integerBetween,
  jsonOption,
  policiesOption,
  seedOption,
  traceOption,
} from '../options';

/** They include the strongest rule that holds calls, and the strongest that does not. */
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

interface CompareOptions extends LiveComparisonRequest {
  readonly fairness?: boolean;
  readonly json?: boolean;
}

export function compareCommand(): Command {
  return addTestbedOptions(new Command('compare'))
    .description('compare policies on real OpenWhisk, in turns, on a testbed that it resets')
    .requiredOption('--scenario <name-or-file>', 'sized for the testbed, as it is played unscaled')
    .addOption(traceOption())
    .addOption(
      policiesOption(
        'policy names or .onnx files, each with any +KEEPER, or the schedulers "stock" and "fpc"',
        POLICIES,
      ),
    )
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
  const { compareLive } = await import('../../live/compare/compare-live.js');
  const { printComparison } = await import('../print/comparison.js');
  const { run, comparison, coldStartGuesses, notices, written } = await compareLive(options);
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
