import type { TrainedModel } from './algorithm';
import type { RunFolder } from './run-folder';
import type { RoundTrainer } from '../rounds/round-trainer';

export interface Budget {
  /** In all, those before a resume included. */
  readonly episodes: number;
  /** From now. */
  readonly durationMs: number;
}

/** Trains until either limit is reached. A kill loses one round at most. */
export async function runRounds(
  trainer: RoundTrainer,
  folder: RunFolder,
  budget: Budget,
  onProgress: (doneShare: number) => void,
): Promise<TrainedModel> {
  const startedMs = performance.now();
  const timeShare = (): number => (performance.now() - startedMs) / budget.durationMs;
  while (trainer.episodes < budget.episodes) {
    const report = await trainer.runRound(
      budget.episodes - trainer.episodes,
      () => timeShare() >= 1,
    );
    folder.logEpisode(report);
    if (report.validation !== undefined) folder.saveModel(trainer.bestModel()!);
    folder.saveCheckpoint(trainer.state());
    onProgress(Math.min(1, Math.max(timeShare(), trainer.episodes / budget.episodes)));
    if (report.validation !== undefined && timeShare() >= 1) break;
  }
  // A run resumed with no episodes left may never have been validated.
  if (!trainer.bestModel()) await trainer.validate();
  return trainer.bestModel()!;
}
