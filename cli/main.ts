#!/usr/bin/env node
import { Command } from 'commander';
import { InputError } from '../core/input-error';
import { version } from '../package.json';
import { agentCommand } from './commands/agent';
import { benchCommand } from './commands/bench';
import { collectorCommand } from './commands/collector';
import { replayCommand } from './commands/replay';
import { evaluateCommand } from './commands/evaluate';
import { trainCommand } from './commands/train';

const program = new Command('whiskrank')
  .description('A learned scheduler for Apache OpenWhisk')
  .version(version);

program.addCommand(evaluateCommand());
program.addCommand(trainCommand());
program.addCommand(agentCommand());
program.addCommand(benchCommand());
program.addCommand(collectorCommand());
program.addCommand(replayCommand());

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
