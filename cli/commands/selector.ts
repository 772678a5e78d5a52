import { constants, getPriority, setPriority } from 'node:os';
import { Command } from 'commander';
import { runDaemon } from '../run-daemon';

export function selectorCommand(): Command {
  return new Command('selector')
    .description("answer callers' questions about which model to invoke")
    .option('--selector <name>', 'how it chooses (default: WHISKRANK_SELECTOR, or whiskrank)')
    .addHelpText('after', '\nWHISKRANK_* variables configure it: see docs/variables.md.')
    .action(runSelector);
}

async function runSelector({ selector }: { selector?: string }): Promise<void> {
  const { createLogger } = await import('../../adapters/process/logger.js');
  const { SelectorService } = await import('../../selection/service/selector-service.js');
  const { readSelectorSettings } = await import('../../selection/service/settings.js');
  const WHISKRANK_SELECTOR = selector ?? process.env.WHISKRANK_SELECTOR;
  const settings = readSelectorSettings({ ...process.env, WHISKRANK_SELECTOR });
  const logger = createLogger('selector', settings.WHISKRANK_LOG_LEVEL);
  // On a host that it shares with the agent or Redis, tenants' traffic gets the CPU last.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  await runDaemon(() => SelectorService.start(settings, logger), logger);
}
