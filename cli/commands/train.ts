import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import type { Environment } from '../../core/environment';
import { InputError } from '../../core/input-error';
import { PAPER_PRESET, WHISKRANK_EPISODES, WHISKRANK_PRESET } from '../../training/presets';
import type { TrainedModel } from '../../training/results';
import type { RunFolder } from '../../training/run-folder';
import { printNotices } from '../notices';
import type { TrainingChoice } from '../open-simulation';
import { integerBetween, jsonOption, numberBetween, seedOption, traceOption } from '../options';
import { withProgress } from '../progress';

/** One episode has nothing to be compared with. */
const MIN_EPISODES = 2;
const MAX_EPISODES = 10_000_000;
const MAX_PROCESSES = 1024;
const MIN_HOURS = 0.0001;
const MAX_HOURS = 1000;
const DEFAULT_EPISODES = { paper: 1000, whiskrank: WHISKRANK_EPISODES };

interface TrainOptions {
  readonly preset: keyof typeof DEFAULT_EPISODES;
  readonly scenario?: string;
  readonly trace?: string;
  readonly episodes?: number;
  readonly hours?: number;
  readonly processes: number;
  readonly seed: number;
  readonly out: string;
  readonly resume?: boolean;
  readonly overwrite?: boolean;
  readonly json?: boolean;
}

export function trainCommand(): Command {
  const { paper, whiskrank } = DEFAULT_EPISODES;
  return new Command('train')
    .description('train a network with PPO on simulated clusters')
    .addOption(
      new Option('--preset <name>', 'the network and its settings')
        .choices(Object.keys(DEFAULT_EPISODES))
        .default(WHISKRANK_PRESET.name),
    )
    .option('--scenario <name-or-file>', 'default: randomised clusters; "paper" for that preset')
    .addOption(traceOption())
    .option(
      '--episodes <n>',
      `episodes in all (default: ${whiskrank}; ${paper} for the paper's preset)`,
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
    .action(runTraining);
}

async function runTraining(options: TrainOptions): Promise<void> {
  const startedMs = performance.now();
  const { RunFolder } = await import('../../training/run-folder.js');
  const { openTraining } = await import('../open-simulation.js');
  const { preset, seed, trace } = options;
  const isPaper = preset === PAPER_PRESET.name;
  if (isPaper && (options.resume || options.hours)) {
    throw new InputError("the paper's preset takes neither --resume nor --hours");
  }
  const choice = { scenario: options.scenario ?? (isPaper ? 'paper' : undefined), trace, seed };
  const { scenarioName: scenario, source, environment } = await openTraining(choice);
  printNotices(source);
  const { description: arrivals, synthetic } = source;
  const folder = new RunFolder(options.out, { preset, scenario, arrivals, seed });
  if (!options.resume) folder.begin({ overwrite: options.overwrite ?? false });

  const model = await (isPaper
    ? trainPaper(options, environment, folder)
    : trainWhiskRank(options, choice, folder));
  folder.saveModel(model);

  const seconds = (performance.now() - startedMs) / 1000;
  const { parameters, episodes } = model;
  if (options.json) {
    const files = { model: folder.modelPath, card: folder.cardPath };
    console.log(JSON.stringify({ ...files, parameters, episodes, seconds, arrivals, synthetic }));
    return;
  }
  console.log(`Trained ${parameters} parameters in ${seconds.toFixed(1)} s`);
  console.log(`Simulated episodes: ${episodes}`);
  console.log(`Arrivals: ${arrivals}`);
  console.log(`Model: ${folder.modelPath}`);
}

async function trainPaper(
  { episodes = DEFAULT_EPISODES.paper, seed }: TrainOptions,
  environment: Environment,
  folder: RunFolder,
): Promise<TrainedModel> {
  const { train } = await import('../../training/paper/trainer.js');
  return withProgress({ label: 'training', steps: episodes, logged: true }, (step) =>
    train({
      preset: PAPER_PRESET,
      environment,
      episodes,
      seed,
      onEpisode: (report) => {
        folder.logEpisode(report);
        step();
      },
    }),
  );
}

async function trainWhiskRank(
  { episodes, hours, processes, resume }: TrainOptions,
  choice: TrainingChoice,
  folder: RunFolder,
): Promise<TrainedModel> {
  const { trainInRounds } = await import('../train-in-rounds.js');
  const budget = {
    episodes: episodes ?? (hours ? Infinity : DEFAULT_EPISODES.whiskrank),
    durationMs: (hours ?? Infinity) * 3_600_000,
  };
  return trainInRounds({ preset: WHISKRANK_PRESET, choice, folder, budget, processes, resume });
}
