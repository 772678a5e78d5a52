import { Command, Option } from 'commander';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { WHISKRANK_PRESET } from '../../training/presets';
import type { SteppingChoice } from '../../training/stepping/open-stepping';
import { REWARD_NAMES } from '../../training/stepping/rewards';
import { integerBetween, setOption, traceOption } from '../options';

const MAX_ENVIRONMENTS = 1024;

export function environmentCommand(): Command {
  return new Command('environment')
    .description('let another program step simulated clusters, through stdin and stdout')
    .option('--scenario <name-or-file>', 'default: randomised clusters')
    .addOption(setOption())
    .addOption(traceOption())
    .option('--features <name>', 'the inputs of each candidate', WHISKRANK_PRESET.featureSet)
    .addOption(
      new Option('--reward <name>', "FaaSRank's or ours")
        .choices(REWARD_NAMES)
        .default('whiskrank'),
    )
    .option('--hold', 'add an action that holds the call')
    .option('--containers <name>', 'who keeps the containers', STOCK)
    .option('--environments <n>', 'how many clusters', integerBetween(1, MAX_ENVIRONMENTS), 1)
    .addHelpText('after', '\nThe protocol is in docs/gymnasium.md.')
    .action(serve);
}

async function serve(
  options: SteppingChoice & { environments: number; set?: string[] },
): Promise<void> {
  const { serveSteps } = await import('../../training/stepping/serve-steps.js');
  await serveSteps({ ...options, overrides: options.set }, process.stdin, process.stdout);
}
