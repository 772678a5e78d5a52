import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import { InputError } from '../../lib/input-error';
import { DEFAULT_EPISODES, WHISKRANK_PRESET } from '../../training/presets';
import type { TrainingRun } from '../../training/runner/runner';
import type { LiveOptions } from '../../training/train-live';
import {
  addTestbedOptions,
  integerBetween,
  jsonOption,
  numberBetween,
  seedOption,
  tracesOption,
} from '../options';

/** Learning compares episodes with each other, so one alone would teach nothing. */
const MIN_EPISODES = 2;
const MAX_EPISODES = 10_000_000;
const MAX_PROCESSES = 1024;
const MIN_HOURS = 0.0001;
const MAX_HOURS = 1000;
const PRESETS = ['paper', 'whiskrank', 'darly'] as const;

const SIMULATOR_OPTIONS = ['preset', 'objective', 'settings', 'processes'];
const EPISODE_OPTIONS = ['scenario', 'trace', 'episodes', 'hours', 'resume', 'live'];

interface TrainOptions extends LiveOptions {
  readonly otherTraces?: string[];
  readonly preset: (typeof PRESETS)[number];
  readonly objective?: string;
  readonly settings?: string;
  readonly episodes?: number;
  readonly hours?: number;
  readonly processes: number;
  readonly fromLogs?: string[];
  readonly live?: boolean;
  readonly json?: boolean;
}

export function trainCommand(): Command {
  const { whiskrank, paper, darly, objective, live } = DEFAULT_EPISODES;
  const command = new Command('train')
    .description('train a network: in the simulator, from logs, or on a live testbed')
    .addOption(
      new Option('--preset <name>', 'the network and its settings')
        .choices(PRESETS)
        .default(WHISKRANK_PRESET.name),
    )
    .addOption(
      new Option(
        '--objective <weights>',
        'weigh time, tail, cold, deadlines, energy and nodes, as in deadlines=1,energy=0.2',
      ).conflicts('preset'),
    )
    .option('--settings <file>', "a YAML file that changes the preset's rate, layers or validation")
    .option('--scenario <name-or-file>', 'default: randomised clusters; "paper" for that preset')
    .addOption(tracesOption())
    .option(
      '--episodes <n>',
      `episodes in all (default: ${whiskrank}; ${paper} for the paper's preset; ` +
        `${darly} for darly; ${objective} for an objective; ${live} live)`,
      integerBetween(MIN_EPISODES, MAX_EPISODES),
    )
    .option('--hours <h>', 'stop after this long', numberBetween(MIN_HOURS, MAX_HOURS))
    .addOption(
      new Option('--processes <n>', 'how many to run episodes in; the model is the same')
        .argParser(integerBetween(1, MAX_PROCESSES))
        .default(availableParallelism(), 'one a core'),
    )
    .addOption(seedOption())
    .requiredOption('--out <dir>', 'the folder for the model, its card, the log and the checkpoint')
    .addOption(new Option('--resume', "go on from that folder's checkpoint").conflicts('overwrite'))
    .option('--overwrite', 'replace a run that is already in that folder')
    .addOption(jsonOption())
    .addOption(
      new Option(
        '--from-logs <path...>',
        "learn from the agent's trajectory logs, files or folders",
      ).conflicts([...SIMULATOR_OPTIONS, ...EPISODE_OPTIONS]),
    )
    .addOption(new Option('--live', 'run the episodes on a testbed').conflicts(SIMULATOR_OPTIONS))
    .option(
      '--model <name-or-file>',
      'the weights to start from, or "untrained" (default: whiskrank for those two, else none)',
    );
  return addTestbedOptions(command).action(trainAndPrint);
}

async function trainAndPrint(
  given: Omit<TrainOptions, 'trace'> & { trace?: string[] },
): Promise<void> {
  const [trace, ...otherTraces] = given.trace ?? [];
  const options = { ...given, trace, otherTraces };
  const startedMs = performance.now();
  const { model, folder, figures, lines } = await train(options);
  const seconds = (performance.now() - startedMs) / 1000;
  const { parameters, episodes } = model;
  if (options.json) {
    const files = { model: folder.modelPath, card: folder.cardPath };
    console.log(JSON.stringify({ ...files, parameters, episodes, seconds, ...figures }));
    return;
  }
  console.log(`Trained ${parameters} parameters in ${seconds.toFixed(1)} s`);
  for (const line of lines) console.log(line);
  console.log(`Model: ${folder.modelPath}`);
}

async function train(options: TrainOptions): Promise<TrainingRun> {
  const { fromLogs, live, episodes, hours } = options;
  if (!live && (options.compose || options.resetCommand)) {
    throw new InputError('a testbed needs --live');
  }
  if (fromLogs) {
    const { trainFromLogs } = await import('../../training/train-from-logs.js');
    return trainFromLogs({ ...options, fromLogs });
  }
  const kind = live ? 'live' : options.objective ? 'objective' : options.preset;
  const isRandomised = !options.scenario && (kind === 'whiskrank' || kind === 'objective');
  if (options.otherTraces?.length && !isRandomised) {
    throw new InputError('only randomised clusters take several traces; give --trace once');
  }
  const budget = {
    episodes: episodes ?? (hours ? Infinity : DEFAULT_EPISODES[kind]),
    durationMs: (hours ?? Infinity) * 3_600_000,
  };
  if (live) return (await import('../../training/train-live.js')).trainLive(options, budget);
  if (options.model && (kind === 'paper' || kind === 'darly')) {
    throw new InputError(`--model does not go with --preset ${kind}`);
  }
  if (kind === 'darly') {
    if (options.settings) throw new InputError('--settings does not go with --preset darly');
    return (await import('../../training/train-workflows.js')).trainWorkflows(options, budget);
  }
  return (await import('../../training/train-simulated.js')).trainSimulated(options, budget);
}
