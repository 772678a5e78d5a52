import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import { InputError } from '../../lib/input-error';
import {
  DARLY_EPISODES,
  OBJECTIVE_EPISODES,
  WHISKRANK_EPISODES,
  WHISKRANK_PRESET,
} from '../../training/presets';
import type { TrainingRun } from '../../training/runner/run-folder';
import {
  addTestbedOptions,
  integerBetween,
  jsonOption,
  numberBetween,
  seedOption,
  traceOption,
} from '../options';
import type { LiveOptions } from '../../training/train-live';

/** One episode has nothing to be compared with. */
const MIN_EPISODES = 2;
const MAX_EPISODES = 10_000_000;
const MAX_PROCESSES = 1024;
const MIN_HOURS = 0.0001;
const MAX_HOURS = 1000;
const DEFAULT_EPISODES = { paper: 1000, whiskrank: WHISKRANK_EPISODES, darly: DARLY_EPISODES };

const DEFAULT_LIVE_EPISODES = 100;
const OF_SIMULATOR = ['preset', 'objective', 'processes'];
const OF_EPISODES = ['scenario', 'trace', 'episodes', 'hours', 'resume', 'live'];

interface TrainOptions extends LiveOptions {
  readonly preset: keyof typeof DEFAULT_EPISODES;
  readonly objective?: string;
  readonly episodes?: number;
  readonly hours?: number;
  readonly processes: number;
  readonly fromLogs?: string[];
  readonly live?: boolean;
  readonly json?: boolean;
}

export function trainCommand(): Command {
  const { paper, whiskrank } = DEFAULT_EPISODES;
  const command = new Command('train')
    .description('train a network: in the simulator, from logs, or on a live testbed')
    .addOption(
      new Option('--preset <name>', 'the network and its settings')
        .choices(Object.keys(DEFAULT_EPISODES))
        .default(WHISKRANK_PRESET.name),
    )
    .addOption(
      new Option(
        '--objective <weights>',
        'weigh time, deadlines, energy and nodes, as in deadlines=1,energy=0.2',
      ).conflicts('preset'),
    )
    .option('--scenario <name-or-file>', 'default: randomised clusters; "paper" for that preset')
    .addOption(traceOption())
    .option(
      '--episodes <n>',
      `episodes in all (default: ${whiskrank}; ${paper} for the paper's preset; ${DARLY_EPISODES} for darly; ${OBJECTIVE_EPISODES} for an objective; ${DEFAULT_LIVE_EPISODES} live)`,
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
      ).conflicts([...OF_SIMULATOR, ...OF_EPISODES]),
    )
    .addOption(new Option('--live', 'run the episodes on a testbed').conflicts(OF_SIMULATOR))
    .option(
      '--model <name-or-file>',
      'what those two start from, or "untrained" (default: whiskrank)',
    );
  return addTestbedOptions(command).action(runTraining);
}

async function runTraining(options: TrainOptions): Promise<void> {
  const startedMs = performance.now();
  const { model, folder, figures, lines } = await train(options);
  folder.saveModel(model);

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
  if (!live && (options.compose || options.resetCommand))
    throw new InputError('a testbed needs --live');
  if (fromLogs)
    return (await import('../../training/train-from-logs.js')).trainFromLogs({
      ...options,
      fromLogs,
    });
  const simulatedEpisodes = options.objective
    ? OBJECTIVE_EPISODES
    : DEFAULT_EPISODES[options.preset];
  const usualEpisodes = live ? DEFAULT_LIVE_EPISODES : simulatedEpisodes;
  const budget = {
    episodes: episodes ?? (hours ? Infinity : usualEpisodes),
    durationMs: (hours ?? Infinity) * 3_600_000,
  };
  if (live) return (await import('../../training/train-live.js')).trainLive(options, budget);
  if (options.model) throw new InputError('--model needs --from-logs or --live');
  if (options.preset === 'darly') {
    return (await import('../../training/train-workflows.js')).trainWorkflows(options, budget);
  }
  return (await import('../../training/train-simulated.js')).trainSimulated(options, budget);
}
