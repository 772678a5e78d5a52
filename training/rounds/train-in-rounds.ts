import type { TrainingChoice } from '../open-training';
import type { TrainedModel } from '../runner/algorithm';
import type { RunFolder } from '../runner/run-folder';
import { runTraining, type Budget } from '../runner/runner';
import type { RoundPreset } from './preset';
import { RoundTrainer } from './round-trainer';
import { WorkerPool } from './worker-pool';
import { WorkerProcess } from './worker-process';

export interface WorkerSettings {
  readonly preset: RoundPreset;
  readonly choice: TrainingChoice;
}

export interface RoundsOptions extends WorkerSettings {
  /** It must have been claimed. */
  readonly folder: RunFolder;
  readonly firstParameters?: Float32Array;
  readonly budget: Budget;
  readonly processes: number;
}

/** Starts the worker processes, each with its own simulator, and trains on them. */
export async function trainInRounds(options: RoundsOptions): Promise<TrainedModel> {
  const { preset, choice, folder, budget } = options;
  const length = Math.min(options.processes, preset.workloadsPerRound);
  const entryPath = require.resolve('./worker-main');
  const workers = Array.from({ length }, () => new WorkerProcess(entryPath));
  try {
    await Promise.all(workers.map((worker) => worker.open({ preset, choice })));
    const trainer = new RoundTrainer(
      preset,
      new WorkerPool(workers),
      choice.seed,
      options.firstParameters,
    );
    return await runTraining(trainer, budget, { folder, progressLabel: 'training' });
  } finally {
    for (const worker of workers) worker.close();
  }
}
