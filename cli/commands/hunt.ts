import { Command } from 'commander';
import type { HuntRequest } from '../../evaluation/hunt';
import { JUDGING_SIZE } from '../../workloads/varied/size';
import {
  integerBetween,
  jsonOption,
  namesOption,
  policiesOption,
  seedOption,
  tracesOption,
} from '../options';

const MAX_SCENARIOS = 100_000;
const MAX_FIRST = 1_000_000_000;
const CALLS = { min: 100, max: 200_000 };

export function huntCommand(): Command {
  return new Command('hunt')
    .description('draw scenarios at random, and find those where a policy trails stock or a rule')
    .addOption(policiesOption('the policies to try', ['whiskrank-hold']))
    .addOption(namesOption('rival', 'the rivals beside stock (default: every rule)'))
    .addOption(tracesOption())
    .option('--scenarios <n>', 'how many to draw', integerBetween(1, MAX_SCENARIOS), 20)
    .option('--first <n>', 'the number of the first', integerBetween(1, MAX_FIRST), 1)
    .option(
      '--calls <n>',
      'about the most that a scenario has',
      integerBetween(CALLS.min, CALLS.max),
      JUDGING_SIZE.calls,
    )
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(huntAndPrint);
}

async function huntAndPrint(options: HuntRequest & { json?: boolean }): Promise<void> {
  const result = await (await import('../../evaluation/hunt.js')).hunt(options);
  if (options.json) return console.log(JSON.stringify(result));
  (await import('../print/hunt.js')).printHunt(result);
}
