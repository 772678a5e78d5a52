import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { environmentOf } from '../simulator/simulated-environment';
import { trainDarly } from './dqn/darly-trainer';
import { DARLY_PRESET } from './presets';
import type { Budget } from './runner/runner';
import { RunFolder, type TrainingRun } from './runner/run-folder';
import { loadScenario } from '../workloads/load-scenario';
import { drawWorkflow, shortened } from '../workloads/randomised-workflows';
import { workflowSource } from '../workloads/workflow-scenario';
import { yielding } from '../adapters/process/yielding';
import { withProgress } from '../adapters/process/progress';
import type { SimulatedOptions } from './train-simulated';

/** Without a scenario, every second episode is of `darly`, and the others are drawn. */
export async function trainWorkflows(
  options: SimulatedOptions,
  { episodes, durationMs }: Budget,
): Promise<TrainingRun> {
  const { seed, overwrite = false } = options;
  if (options.resume || options.trace || durationMs < Infinity) {
    throw new InputError('the darly preset takes none of --resume, --hours and --trace');
  }
  const given = await loadScenario(options.scenario ?? 'darly');
  if (!given.workflow) throw new InputError(`the scenario "${given.name}" has no workflow to plan`);
  // Not the workloads that `evaluate` draws under any seed.
  const ownSeed = -1 - seed;
  const environment = yielding(
    environmentOf((index) => {
      const isDrawn = options.scenario === undefined && index % 2 !== 0;
      const scenario = isDrawn
        ? drawWorkflow(new Random(ownSeed, 'workflow', index))
        : shortened(given);
      const source = workflowSource(scenario.workflow!, scenario.functions);
      return { scenario, workload: source.draw(ownSeed, index) };
    }, ownSeed),
  );
  const scenario = options.scenario === undefined ? 'darly and randomised' : given.name;
  const arrivals = 'synthetic runs of a workflow';
  const folder = new RunFolder(options.out, {
    preset: DARLY_PRESET.name,
    scenario,
    arrivals,
    seed,
  });
  folder.begin({ overwrite });
  const model = await withProgress({ label: 'training', steps: episodes, logged: true }, (step) =>
    trainDarly({
      ...{ preset: DARLY_PRESET, environment, episodes, seed },
      onEpisode: (report) => {
        folder.logEpisode(report);
        step();
      },
    }),
  );
  return {
    model,
    folder,
    figures: { arrivals, synthetic: true },
    lines: [`Simulated episodes: ${episodes}`],
  };
}
