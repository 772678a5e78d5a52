import { Command, Option } from 'commander';
import type { PromotionRequest } from '../../operations/rollout/promote-policy';
import { integerBetween, jsonOption, seedOption, traceOption } from '../options';

/** An error exits with 1. A loss has a code of its own, so that a script can tell them apart. */
const LOST_EXIT_CODE = 2;

interface PromoteOptions extends PromotionRequest {
  readonly json?: boolean;
}

export function promoteCommand(): Command {
  return new Command('promote')
    .description('put a model in service only if it beats the one that is; `swap --back` undoes it')
    .argument('<name-or-file>', 'an .onnx file on this machine, or a policy by name')
    .option('--scenario <name-or-file>', 'compare them in the simulator, on this')
    .addOption(traceOption())
    .option('--episodes <n>', 'simulated workloads for each', integerBetween(1, 10_000), 100)
    .addOption(seedOption())
    .option('--against <file>', "a copy of the file that the agent's WHISKRANK_POLICY names")
    .addOption(
      new Option(
        '--runs <dir>',
        'go by the real runs that `whiskrank compare` left there',
      ).conflicts(['scenario', 'trace', 'episodes', 'seed', 'against']),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(promote);
}

async function promote(nameOrPath: string, options: PromoteOptions): Promise<void> {
  const { comparisonJson } = await import('../../evaluation/comparison.js');
  const { promotePolicy } = await import('../../operations/rollout/promote-policy.js');
  const { printComparison } = await import('../print/comparison.js');
  const { candidate, incumbent, objection, couldHoldToo, run, comparison } = await promotePolicy(
    nameOrPath,
    options,
  );
  const promoted = objection === null;
  if (!promoted) process.exitCode = LOST_EXIT_CODE;
  if (options.json) {
    console.log(JSON.stringify({ promoted, objection, ...run, ...comparisonJson(comparison) }));
    return;
  }
  printComparison({ run, comparison });
  console.log(
    promoted
      ? `${candidate} won, and is in service. \`whiskrank swap --back\` undoes that.`
      : `${incumbent} stays in service. ${candidate} has not won: ${objection}.`,
  );
  if (!promoted && couldHoldToo) {
    console.log(`Only ${incumbent} could hold calls. To let both, promote ${candidate}-hold.`);
  }
}
