#!/usr/bin/env node
import { Command } from 'commander';
import { failIfStdoutFails } from '../adapters/process/stdout';
import { VERSION } from '../adapters/process/version';
import { InputError } from '../lib/input-error';
import { agentCommand } from './commands/agent';
import { askCommand } from './commands/ask';
import { benchCommand } from './commands/bench';
import { calibrateCommand } from './commands/calibrate';
import { collectorCommand } from './commands/collector';
import { compareCommand } from './commands/compare';
import { doctorCommand } from './commands/doctor';
import { experimentCommand } from './commands/experiment';
import { importCommand } from './commands/import';
import { profileCommand } from './commands/profile';
import { promoteCommand } from './commands/promote';
import { replayCommand } from './commands/replay';
import { reproduceCommand } from './commands/reproduce';
import { evaluateCommand } from './commands/evaluate';
import { rolloutCommand } from './commands/rollout';
import { selectorCommand } from './commands/selector';
import { swapCommand } from './commands/swap';
import { trainCommand } from './commands/train';
import { variantsCommand } from './commands/variants';
import { workflowCommand } from './commands/workflow';

failIfStdoutFails();

const program = new Command('whiskrank')
  .description('A learned scheduler for Apache OpenWhisk')
  .version(VERSION);

program.addCommand(evaluateCommand());
program.addCommand(trainCommand());
program.addCommand(importCommand());
program.addCommand(profileCommand());
program.addCommand(compareCommand());
program.addCommand(calibrateCommand());
program.addCommand(reproduceCommand());
program.addCommand(agentCommand());
program.addCommand(rolloutCommand());
program.addCommand(experimentCommand());
program.addCommand(swapCommand());
program.addCommand(promoteCommand());
program.addCommand(workflowCommand());
program.addCommand(askCommand());
program.addCommand(variantsCommand());
program.addCommand(selectorCommand());
program.addCommand(doctorCommand());
program.addCommand(benchCommand());
program.addCommand(collectorCommand());
program.addCommand(replayCommand());

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
