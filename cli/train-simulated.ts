import { InputError } from '../core/input-error';
import { train } from '../training/paper/trainer';
import { PAPER_PRESET, WHISKRANK_PRESET } from '../training/presets';
import type { Budget } from '../training/rounds/run-rounds';
import { RunFolder, type TrainingRun } from '../training/run-folder';
import { printNotices } from './notices';
import { openTraining, type TrainingChoice } from './open-simulation';
import { withProgress } from './progress';
import { trainInRounds } from './train-in-rounds';

export interface SimulatedOptions extends TrainingChoice {
  readonly preset: string;
  readonly processes: number;
  readonly out: string;
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

export async function trainSimulated(
  options: SimulatedOptions,
  budget: Budget,
): Promise<TrainingRun> {
  const { preset, seed, trace, processes, resume } = options;
  const isPaper = preset === PAPER_PRESET.name;
  if (isPaper && (resume || budget.durationMs < Infinity)) {
    throw new InputError("the paper's preset takes neither --resume nor --hours");
  }
  const choice = { scenario: options.scenario ?? (isPaper ? 'paper' : undefined), trace, seed };
  const { scenarioName: scenario, source, environment } = await openTraining(choice);
  printNotices(source);
  const { description: arrivals, synthetic } = source;
  const folder = new RunFolder(options.out, { preset, scenario, arrivals, seed });
  if (!resume) folder.begin({ overwrite: options.overwrite ?? false });

  const { episodes } = budget;
  const model = await (isPaper
    ? withProgress({ label: 'training', steps: episodes, logged: true }, (step) =>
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
      )
    : trainInRounds({ preset: WHISKRANK_PRESET, choice, folder, budget, processes, resume }));
  const lines = [`Simulated episodes: ${model.episodes}`, `Arrivals: ${arrivals}`];
  return { model, folder, figures: { arrivals, synthetic }, lines };
}
