import { Command } from 'commander';
import { InputError } from '../../lib/input-error';

export function swapCommand(): Command {
  return new Command('swap')
    .description('put another policy or model in service, with no restart')
    .argument('[name-or-file]', 'a policy by name, or an .onnx file on this machine')
    .option('--back', 'undo the last swap or promotion')
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(async (nameOrPath: string | undefined, { back = false }: { back?: boolean }) => {
      if (back === (nameOrPath !== undefined)) {
        throw new InputError('give either a policy or --back');
      }
      const { swapBack, swapPolicy } = await import('../../operations/rollout/swap-policy.js');
      const swap = await (nameOrPath === undefined ? swapBack() : swapPolicy(nameOrPath));
      console.log(`${swap.inService} is in service, in place of ${swap.replaced}.`);
    });
}
