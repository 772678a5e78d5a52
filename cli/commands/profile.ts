import { resolve } from 'node:path';
import { Command } from 'commander';
import { integerBetween, jsonOption } from '../options';
import type { ProfileOptions } from '../../operations/profile/profile-actions';

const MAX_CALLS = 1000;
const ENERGY_NOTE =
  'Energy is an estimate: the run time at the declared busy power, less the idle.';

export function profileCommand(): Command {
  return new Command('profile')
    .description("measure actions' cold and warm times on each class of invoker, by running them")
    .argument('<action...>', "in the key's namespace, spelt as for wsk")
    .requiredOption('--out <file>', 'the profiles to add to, for WHISKRANK_PROFILES')
    .option('--parameters <file>', 'a JSON object to call each with')
    .option('--cold <n>', 'cold calls on each class', integerBetween(1, MAX_CALLS), 3)
    .option('--warm <n>', 'warm calls on each class', integerBetween(1, MAX_CALLS), 5)
    .addOption(jsonOption())
    .action(profile);
}

async function profile(
  names: string[],
  options: ProfileOptions & { json?: boolean },
): Promise<void> {
  const { profileActions } = await import('../../operations/profile/profile-actions.js');
  const { terminalTable } = await import('../print/terminal-table.js');
  const functions = await profileActions(names, options);
  const profiles = resolve(options.out);
  if (options.json) {
    console.log(JSON.stringify({ profiles, functions, energyIsEstimated: true }));
    return;
  }
  const rows = functions.flatMap(({ action, hardware = {} }) =>
    Object.entries(hardware).map(([name, { runMs, startMs, energyJoules }]) => [
      ...[action, name, `${runMs} ms`, `${startMs + runMs} ms`],
      energyJoules === undefined ? 'no power declared' : `${energyJoules} J`,
    ]),
  );
  console.log(
    terminalTable({ head: ['action', 'class', 'warm', 'cold', 'estimated energy'], rows }),
  );
  console.log(`${ENERGY_NOTE}\nProfiles: ${profiles}`);
}
