import { Command } from 'commander';
import { VERSION } from '../adapters/process/version';
import { agentCommand } from './commands/agent';
import { askCommand } from './commands/ask';
import { benchCommand } from './commands/bench';
import { calibrateCommand } from './commands/calibrate';
import { collectorCommand } from './commands/collector';
import { compareCommand } from './commands/compare';
import { doctorCommand } from './commands/doctor';
import { drainCommand, undrainCommand } from './commands/drain';
import { environmentCommand } from './commands/environment';
import { evaluateCommand } from './commands/evaluate';
import { experimentCommand } from './commands/experiment';
import { huntCommand } from './commands/hunt';
import { importCommand } from './commands/import';
import { profileCommand } from './commands/profile';
import { promoteCommand } from './commands/promote';
import { replayCommand } from './commands/replay';
import { reproduceCommand } from './commands/reproduce';
import { rolloutCommand } from './commands/rollout';
import { selectorCommand } from './commands/selector';
import { swapCommand } from './commands/swap';
import { trainCommand } from './commands/train';
import { tuneCommand } from './commands/tune';
import { variantsCommand } from './commands/variants';
import { workflowCommand } from './commands/workflow';

/**
 * Builds the command line without running it. Each command imports its work only when it runs, so
 * that `--help` is quick and a daemon loads no library that it does not use.
 */
export function createProgram(): Command {
  return new Command('whiskrank')
    .description('A learned scheduler for Apache OpenWhisk')
    .version(VERSION)
    .addCommand(evaluateCommand())
    .addCommand(trainCommand())
    .addCommand(tuneCommand())
    .addCommand(environmentCommand())
    .addCommand(huntCommand())
    .addCommand(importCommand())
    .addCommand(profileCommand())
    .addCommand(compareCommand())
    .addCommand(calibrateCommand())
    .addCommand(reproduceCommand())
    .addCommand(agentCommand())
    .addCommand(rolloutCommand())
    .addCommand(experimentCommand())
    .addCommand(swapCommand())
    .addCommand(promoteCommand())
    .addCommand(drainCommand())
    .addCommand(undrainCommand())
    .addCommand(workflowCommand())
    .addCommand(askCommand())
    .addCommand(variantsCommand())
    .addCommand(selectorCommand())
    .addCommand(doctorCommand())
    .addCommand(benchCommand())
    .addCommand(collectorCommand())
    .addCommand(replayCommand());
}
