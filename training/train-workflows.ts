import { yielding } from '../adapters/process/yielding';
import type { Environment } from '../core/episodes/environment';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { environmentOf } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { drawWorkflow, shortened } from '../workloads/randomised-workflows';
import type { Scenario } from '../workloads/scenario';
import { workflowSource } from '../workloads/workflow-scenario';
import { DarlyTrainer } from './dqn/darly-trainer';
import { DARLY_PRESET, DEFAULT_EPISODES } from './presets';
import { RunFolder } from './runner/run-folder';
import { runTraining, type Budget, type TrainingRun } from './runner/runner';
import { trainingSeedOf } from './runner/seeds';
import type { SimulatedOptions } from './train-simulated';

/** Trains a planner for workflows in the simulator, with the `darly` preset. */
export async function trainWorkflows(
  options: SimulatedOptions,
  budget: Budget,
): Promise<TrainingRun> {
  const { seed } = options;
  if (options.resume || options.trace) {
    throw new InputError('the darly preset takes neither --resume nor --trace');
  }
  const given = await loadScenario(options.scenario ?? 'darly');
  if (!given.workflow) throw new InputError(`the scenario "${given.name}" has no workflow to plan`);
  const isMixed = options.scenario === undefined;
  const scenario = isMixed ? 'darly and randomised' : given.name;
  const arrivals = 'synthetic runs of a workflow';
  const preset = DARLY_PRESET;
  const folder = new RunFolder(options.out, { preset: preset.name, scenario, arrivals, seed });
  folder.claim(options);

  // Exploration falls over a planned number of episodes, so time alone cannot limit this run.
  const episodes = budget.episodes === Infinity ? DEFAULT_EPISODES.darly : budget.episodes;
  const environment = workflowEnvironment(given, isMixed, trainingSeedOf(seed));
  const trainer = await DarlyTrainer.create({
    preset,
    environment,
    plannedEpisodes: episodes,
    seed,
  });
  const output = { folder, progressLabel: 'training' };
  const model = await runTraining(trainer, { ...budget, episodes }, output);
  const lines = [`Simulated episodes: ${model.episodes}`];
  return { model, folder, figures: { arrivals, synthetic: true }, lines };
}

/** If `isMixed`, every second episode has a random workflow in place of the given one. */
function workflowEnvironment(given: Scenario, isMixed: boolean, seed: number): Environment {
  const environment = environmentOf((index) => {
    const isRandom = isMixed && index % 2 !== 0;
    const scenario = isRandom
      ? drawWorkflow(new Random(seed, 'workflow', index))
      : shortened(given);
    const source = workflowSource(scenario.workflow!, scenario.functions);
    return { scenario, workload: source.draw(seed, index) };
  }, seed);
  return yielding(environment);
}
