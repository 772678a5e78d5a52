import { InputError } from '../lib/input-error';
import { describeObjective, parseObjective } from './objective';
import { train } from './paper/paper-trainer';
import { OBJECTIVE_PRESET, PAPER_PRESET, WHISKRANK_PRESET } from './presets';
import type { Budget } from './runner/runner';
import { RunFolder, type TrainingRun } from './runner/run-folder';
import { printNotices } from '../adapters/process/notices';
import { openTraining, type TrainingChoice } from './open-training';
import { withProgress } from '../adapters/process/progress';
import { trainInRounds } from './rounds/train-in-rounds';
import { digestsOf } from '../workloads/workload-inputs';

export interface SimulatedOptions extends Omit<TrainingChoice, 'objective'> {
  readonly preset: string;
  readonly objective?: string;
  readonly processes: number;
  readonly out: string;
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

export async function trainSimulated(
  options: SimulatedOptions,
  budget: Budget,
): Promise<TrainingRun> {
  const { seed, trace, processes, resume } = options;
  const objective = options.objective === undefined ? undefined : parseObjective(options.objective);
  const preset = objective ? OBJECTIVE_PRESET.name : options.preset;
  const ofRounds = objective ? { ...OBJECTIVE_PRESET, objective } : WHISKRANK_PRESET;
  const isPaper = preset === PAPER_PRESET.name;
  if (isPaper && (resume || budget.durationMs < Infinity)) {
    throw new InputError("the paper's preset takes neither --resume nor --hours");
  }
  const choice = {
    scenario: options.scenario ?? (isPaper ? 'paper' : undefined),
    trace,
    seed,
    objective,
  };
  const { scenarioName: scenario, source, environment } = await openTraining(choice);
  printNotices(source);
  const { description: arrivals, synthetic } = source;
  const run = {
    preset,
    scenario,
    arrivals,
    seed,
    objective: objective && describeObjective(objective),
  };
  const folder = new RunFolder(options.out, run, await digestsOf(choice));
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
    : trainInRounds({ preset: ofRounds, choice, folder, budget, processes, resume }));
  const lines = [`Simulated episodes: ${model.episodes}`, `Arrivals: ${arrivals}`];
  return { model, folder, figures: { arrivals, synthetic }, lines };
}
