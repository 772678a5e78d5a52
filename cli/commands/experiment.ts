import { Command } from 'commander';
import { jsonOption } from '../options';

export function experimentCommand(): Command {
  return new Command('experiment')
    .description('compare stock placement and the policy in the latest live experiment')
    .addOption(jsonOption())
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(runExperiment);
}

async function runExperiment(options: { json?: boolean }): Promise<void> {
  const { readExperiment } = await import('../../operations/rollout/read-experiment.js');
  const { formatExperiment } = await import('../print/experiment.js');
  const result = await readExperiment();
  console.log(options.json ? JSON.stringify(result) : formatExperiment(result));
}
