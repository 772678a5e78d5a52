import { Command } from 'commander';

export function swapCommand(): Command {
  return new Command('swap')
    .description('put another policy or model in service, with no restart')
    .argument('<name-or-file>', 'a policy by name, or an .onnx file on this machine')
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(async (nameOrPath: string) => {
      const { swapPolicy } = await import('../swap-policy.js');
      console.log(await swapPolicy(nameOrPath));
    });
}
