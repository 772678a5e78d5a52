import { withProgress } from '../../adapters/process/progress';
import type { Algorithm, TrainedModel } from './algorithm';
import type { RunFolder } from './run-folder';

/** A run ends at whichever limit it reaches first. Either may be infinite. */
export interface Budget {
  /** The episodes of the whole run, including those before a resume. */
  readonly episodes: number;
  /** Counted from now. A step that has begun is always finished. */
  readonly durationMs: number;
}

export interface RunOptions {
  /** A folder that has been claimed. Without one, nothing is written. */
  readonly folder?: RunFolder;
  /** Without a label, no progress is shown. */
  readonly progressLabel?: string;
}

/** A finished run, with what the command reports of it as JSON and as text. */
export interface TrainingRun {
  readonly model: TrainedModel;
  readonly folder: RunFolder;
  readonly figures: object;
  readonly lines: readonly string[];
}

/** Trains until the budget is spent, going on from the folder's checkpoint if it was resumed. */
export async function runTraining(
  algorithm: Algorithm,
  budget: Budget,
  { folder, progressLabel }: RunOptions = {},
): Promise<TrainedModel> {
  const { checkpoints, validation, lastCheck } = algorithm;
  if (folder && checkpoints) {
    if (folder.resumedState) checkpoints.restore(folder.resumedState);
    else {
      folder.dropEarlierRun();
      if (lastCheck) folder.saveModel(algorithm.model());
      if (checkpoints.atStart) folder.saveCheckpoint(checkpoints.state());
    }
  }
  await showingProgress(progressLabel, budget, (onProgress) =>
    takeSteps(algorithm, budget, folder, onProgress),
  );
  // A run that is resumed with no episodes left may never have been validated.
  if (validation && !validation.best) await validation.run(algorithm.episodes);
  await lastCheck?.();
  const model = algorithm.model();
  folder?.saveModel(model);
  return model;
}

async function takeSteps(
  algorithm: Algorithm,
  budget: Budget,
  folder: RunFolder | undefined,
  onProgress: (episodes: number) => void,
): Promise<void> {
  const { checkpoints, validation } = algorithm;
  const endMs = performance.now() + budget.durationMs;
  const isOutOfTime = (): boolean => performance.now() >= endMs;
  // The clock may end a run only when its model takes in every step, so that none is wasted.
  let isModelCurrent = !validation;

  while (algorithm.episodes < budget.episodes && !(isModelCurrent && isOutOfTime())) {
    let report = await algorithm.step(budget.episodes - algorithm.episodes);
    const isLast = algorithm.episodes >= budget.episodes || isOutOfTime();
    const isDue = (intervalSteps: number): boolean =>
      isLast || algorithm.steps % intervalSteps === 0;

    const validates = validation !== undefined && isDue(validation.settings.intervalSteps);
    const savesState = checkpoints !== undefined && isDue(checkpoints.intervalSteps);
    isModelCurrent = validation ? validates : savesState || isLast;
    if (validates) {
      const cost = await validation.run(algorithm.episodes);
      report = { ...report, [validation.metric.logField]: cost };
    }

    // A run that cannot be resumed leaves an earlier run's files alone until it has a result.
    if (!checkpoints && algorithm.steps === 1) folder?.dropEarlierRun();
    // The checkpoint comes last, because it records how much of the log belongs to it.
    folder?.logEpisode(report);
    if (isModelCurrent && !algorithm.lastCheck) folder?.saveModel(algorithm.model());
    if (savesState) folder?.saveCheckpoint(checkpoints.state());
    onProgress(algorithm.episodes);
  }
}

/** Counts episodes, or under a time limit the percentage of whichever limit is nearer. */
function showingProgress(
  label: string | undefined,
  { episodes, durationMs }: Budget,
  work: (onProgress: (episodesDone: number) => void) => Promise<void>,
): Promise<void> {
  if (label === undefined) return work(() => undefined);
  if (durationMs === Infinity) return withProgress({ label, steps: episodes, logged: true }, work);
  const startedMs = performance.now();
  return withProgress({ label: `${label}, %`, steps: 100, logged: true }, (show) =>
    work((episodesDone) => {
      const share = Math.max(episodesDone / episodes, (performance.now() - startedMs) / durationMs);
      show(Math.floor(100 * Math.min(1, share)));
    }),
  );
}
