#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { InputError } from '../core/input-error';
import { agentCommand } from './commands/agent';
import { benchCommand } from './commands/bench';
import { collectorCommand } from './commands/collector';
import { replayCommand } from './commands/replay';
import { reproduceCommand } from './commands/reproduce';
import { evaluateCommand } from './commands/evaluate';
import { trainCommand } from './commands/train';

// Read, not imported: the compiler would copy it into dist/, which would then pass for the package.
const manifest = readFileSync(require.resolve('whiskrank/package.json'), 'utf8');
const { version } = JSON.parse(manifest) as { version: string };

const program = new Command('whiskrank')
  .description('A learned scheduler for Apache OpenWhisk')
  .version(version);

program.addCommand(evaluateCommand());
program.addCommand(trainCommand());
program.addCommand(reproduceCommand());
program.addCommand(agentCommand());
program.addCommand(benchCommand());
program.addCommand(collectorCommand());
program.addCommand(replayCommand());

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
