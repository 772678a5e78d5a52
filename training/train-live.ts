import { join } from 'node:path';
import { meanFctMs } from '../core/episodes/call-result';
import { InputError } from '../lib/input-error';
import { drawHomeSeed } from '../live/compare/homes';
import { planEpisode, planWarmUp } from '../live/replay/plan';
import { LiveTrainer } from './logs/live-trainer';
import { LogLearner } from './logs/log-learner';
import type { Budget } from './runner/runner';
import { RunFolder, type TrainingRun } from './runner/run-folder';
import { printNotices } from '../adapters/process/notices';
import { loadScenario } from '../workloads/load-scenario';
import { openWorkloadSource } from '../workloads/workload-source';
import type { TestbedChoice } from '../live/compare/testbed';
import { refuseSharedFiles } from '../adapters/files/output-paths';
import { modelPathOf } from '../adapters/policies/resolve-policy';
import { openStartingModel } from './starting-model';
import { withTrials } from '../live/compare/with-trials';
import { digestsOf } from '../workloads/workload-inputs';

/** The guard would take a network that has much to learn out of service. */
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

/** Resets the testbed, replays a workload, learns from it, and repeats. A kill loses one episode. */
export async function trainLive(options: LiveOptions, budget: Budget): Promise<TrainingRun> {
  const endMs = performance.now() + budget.durationMs;
  const { seed, out, overwrite = false } = options;
  if (!options.scenario)
    throw new InputError('--live needs a --scenario that is sized for the testbed');
  const scenario = await loadScenario(options.scenario);
  const source = await openWorkloadSource(scenario, options.trace);
  printNotices(source);
  const start = await openStartingModel(options.model, seed);
  const arrivals = source.description;
  const run = { preset: 'live', scenario: scenario.name, arrivals, seed, start: start.description };
  const folder = new RunFolder(
    out,
    { ...run, place: 'a real OpenWhisk' },
    await digestsOf(options),
  );
  // The first episode would replace the starting model, and --resume needs it.
  refuseSharedFiles([options.model && modelPathOf(options.model)], [folder.modelPath]);
  const trainer = new LiveTrainer(await LogLearner.create(start), join(out, 'live-episodes'));
  if (options.resume) trainer.restore(folder.resume());
  else folder.prepare({ overwrite }, trainer.episodeFiles());

  let failedEpisodes = 0;
  await withTrials(options, scenario, async (trials) => {
    if (!options.resume) {
      folder.begin({ overwrite });
      folder.saveCheckpoint(trainer.state());
    }
    while (trainer.episodes < budget.episodes && performance.now() < endMs) {
      const network = {
        onnxBase64: Buffer.from(trainer.model().onnx).toString('base64'),
        holds: false,
      };
      // Not the workloads that `compare` draws under that seed.
      const plan = planEpisode(scenario, source, -1 - seed, trainer.episodes);
      const homeSeed = drawHomeSeed(-1 - seed, trainer.episodes);
      const warmUpFailures = await trials.warmUp(planWarmUp(scenario, source, -1 - seed), homeSeed);
      const contender = { name: 'in-training.onnx', network, trial: TRIAL };
      const { calls, lines, ...result } = await trials.run(contender, plan, homeSeed);
      const failedAttempts = warmUpFailures + result.failedAttempts;
      const { update, usage } = await trainer.learn(lines);
      const { episodes: episode } = trainer;
      const report = { episode, meanFctMs: meanFctMs(calls), update, logs: usage, failedAttempts };
      if (usage.usable === 0)
        throw new InputError(['the episodes teach nothing', ...usage.describe()].join('\n'));
      failedEpisodes += failedAttempts;
      folder.logEpisode(report);
      folder.saveModel(trainer.model());
      folder.saveCheckpoint(trainer.state());
      console.error(
        `episode ${episode}: ${calls.length} calls, mean ${Math.round(report.meanFctMs)} ms`,
      );
    }
  });
  const lines = [
    `Live episodes: ${trainer.episodes}; ${failedEpisodes} more failed and were repeated`,
  ];
  return { model: trainer.model(), folder, figures: { arrivals, failedEpisodes }, lines };
}
