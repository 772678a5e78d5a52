import { Command, Option } from 'commander';
import { PAPER_PRESET, PRESETS } from '../../training/presets';
import type { SimulationChoice } from '../open-simulation';
import { integerBetween, jsonOption, scenarioOption, seedOption, traceOption } from '../options';
import { withProgress } from '../progress';

/** The first episode only sets the level of the returns. */
const MIN_EPISODES = 2;
const MAX_EPISODES = 10_000_000;

interface TrainOptions extends SimulationChoice {
  readonly preset: string;
  readonly episodes: number;
  readonly out: string;
  readonly overwrite?: boolean;
  readonly json?: boolean;
}

export function trainCommand(): Command {
  return new Command('train')
    .description('train a network with PPO on a simulated cluster')
    .addOption(
      new Option('--preset <name>', 'the network and its settings')
        .choices(PRESETS.map(({ name }) => name))
        .default(PAPER_PRESET.name),
    )
    .addOption(scenarioOption())
    .addOption(traceOption())
    .option(
      '--episodes <n>',
      'episodes to train for',
      integerBetween(MIN_EPISODES, MAX_EPISODES),
      1000,
    )
    .addOption(seedOption())
    .requiredOption('--out <dir>', 'the folder for the model, its card and the episode log')
    .option('--overwrite', 'replace a model that is already in that folder')
    .addOption(jsonOption())
    .action(runTraining);
}

async function runTraining(options: TrainOptions): Promise<void> {
  const startedMs = performance.now();
  const { modelCard } = await import('../../training/model-card.js');
  const { RunFolder } = await import('../../training/run-folder.js');
  const { train } = await import('../../training/trainer.js');
  const { openSimulation } = await import('../open-simulation.js');
  const { episodes, seed } = options;
  const preset = PRESETS.find(({ name }) => name === options.preset)!;
  const { scenario, source, environment } = await openSimulation(options, 'training');
  const folder = new RunFolder(options.out, { overwrite: options.overwrite ?? false });

  const model = await withProgress({ label: 'training', steps: episodes, logged: true }, (step) =>
    train({
      preset,
      environment,
      episodes,
      seed,
      onEpisode: (report) => {
        folder.logEpisode(report);
        step();
      },
    }),
  );
  const { description: arrivals, synthetic } = source;
  const provenance = { preset, scenario: scenario.name, arrivals, episodes, seed };
  folder.saveModel(model.onnx, modelCard(model, provenance));

  const seconds = (performance.now() - startedMs) / 1000;
  const { parameters } = model;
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
