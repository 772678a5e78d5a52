import { join } from 'node:path';
import { refuseSharedFiles } from '../adapters/files/output-paths';
import { modelPathOf } from '../adapters/policies/resolve-policy';
import { printNotices } from '../adapters/process/notices';
import { meanFctMs } from '../core/episodes/call-result';
import { InputError } from '../lib/input-error';
import { drawHomeSeed } from '../live/compare/homes';
import type { TestbedChoice } from '../live/compare/testbed';
import type { Trials } from '../live/compare/trials';
import { withTrials } from '../live/compare/with-trials';
import { planEpisode, planWarmUp } from '../live/replay/plan';
import { loadScenario } from '../workloads/load-scenario';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { digestsOf } from '../workloads/workload-inputs';
import { openWorkloadSource } from '../workloads/workload-source';
import { episodeFilesIn, LiveTrainer, type PlayLiveEpisode } from './logs/live-trainer';
import { LogLearner } from './logs/log-learner';
import { RunFolder, savedStartIn } from './runner/run-folder';
import { runTraining, type Budget, type TrainingRun } from './runner/runner';
import { trainingSeedOf } from './runner/seeds';
import { openStartingModel, reopenStartingModel } from './starting-model';

/** Every choice is drawn. The guard is off, as it would replace a network that is still poor. */
const TRIAL = { exploration: 1, guarded: false };

export interface LiveOptions extends TestbedChoice {
  readonly scenario?: string;
  readonly trace?: string;
  readonly model?: string;
  readonly seed: number;
  readonly out: string;
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

/** Resets the testbed, replays a workload and learns from it, until the budget is spent. */
export async function trainLive(options: LiveOptions, budget: Budget): Promise<TrainingRun> {
  const endMs = performance.now() + budget.durationMs;
  const { seed, out } = options;
  if (!options.scenario) {
    throw new InputError('--live needs a --scenario that is sized for the testbed');
  }
  const scenario = await loadScenario(options.scenario);
  const source = await openWorkloadSource(scenario, options.trace);
  printNotices(source);
  const start = options.resume
    ? await reopenStartingModel(options.model, seed, savedStartIn(out))
    : await openStartingModel(options.model, seed);
  const arrivals = source.description;
  const run = { preset: 'live', scenario: scenario.name, arrivals, seed, start: start.description };
  const inputs = await digestsOf(options);
  const folder = new RunFolder(out, { ...run, place: 'a real OpenWhisk' }, inputs);
  // The first episode would replace the starting model, and --resume needs it.
  refuseSharedFiles([options.model && modelPathOf(options.model)], [folder.modelPath]);
  const episodesFolder = join(out, 'live-episodes');
  folder.claim(options, episodeFilesIn(episodesFolder));
  const learner = await LogLearner.create(start);

  return withTrials(options, scenario, async (trials) => {
    const play = playingOn(trials, scenario, source, trainingSeedOf(seed));
    const trainer = new LiveTrainer(learner, play, episodesFolder);
    // Getting the testbed ready can take minutes, which count towards the time limit.
    const budgetLeft = { ...budget, durationMs: endMs - performance.now() };
    const model = await runTraining(trainer, budgetLeft, { folder });
    const failedEpisodes = trainer.failedAttempts;
    const lines = [
      `Live episodes: ${model.episodes}; ${failedEpisodes} more failed and were repeated`,
    ];
    return { model, folder, figures: { arrivals, failedEpisodes }, lines };
  });
}

function playingOn(
  trials: Trials,
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
): PlayLiveEpisode {
  return async (onnx, index) => {
    const network = { onnxBase64: Buffer.from(onnx).toString('base64'), holds: false };
    const contender = { name: 'in-training.onnx', network, trial: TRIAL };
    const plan = planEpisode(scenario, source, seed, index);
    const homeSeed = drawHomeSeed(seed, index);
    const warmUpFailures = await trials.warmUp(planWarmUp(scenario, source, seed), homeSeed);
    const { calls, lines, failedAttempts } = await trials.run(contender, plan, homeSeed);
    const meanMs = meanFctMs(calls);
    console.error(`episode ${index + 1}: ${calls.length} calls, mean ${Math.round(meanMs)} ms`);
    return { meanFctMs: meanMs, lines, failedAttempts: warmUpFailures + failedAttempts };
  };
}
