import { Command } from 'commander';
import {
  integerBetween,
  jsonOption,
  repeated,
  scenariosOption,
  seedOption,
  setOption,
  tracesOption,
} from '../options';

const MAX_EPISODES = 100_000;

interface TuneOptions {
  readonly try: string[];
  readonly scenario: string[];
  readonly trace?: string[];
  readonly set?: string[];
  readonly episodes?: number;
  readonly seed: number;
  readonly json?: boolean;
}

export function tuneCommand(): Command {
  return new Command('tune')
    .description('search for the best settings of a rule, a keeper or a module, in the simulator')
    .argument('<name>', 'a policy, or POLICY+KEEPER to tune the keeper')
    .requiredOption('--try <setting=a,b>', 'the values to try; can be repeated', repeated())
    .addOption(scenariosOption())
    .addOption(setOption())
    .addOption(tracesOption())
    .option(
      '--episodes <n>',
      'workloads for each trial and scenario (default: 25, or 1 after a warm-up)',
      integerBetween(1, MAX_EPISODES),
    )
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(tuneAndPrint);
}

async function tuneAndPrint(name: string, options: TuneOptions): Promise<void> {
  const { tune } = await import('../../training/tuning/tune.js');
  const { try: tries, scenario: scenarios, trace: traces, set: overrides } = options;
  const request = { ...options, name, tries, scenarios, traces, overrides };
  const tuning = await tune(request);
  if (!options.json) return (await import('../print/tuning.js')).printTuning(tuning);
  const { withProvenance } = await import('../../training/tuning/provenance.js');
  console.log(JSON.stringify(await withProvenance(tuning, request)));
}
