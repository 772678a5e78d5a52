import type { TrainedModel } from '../runner/algorithm';
import type { RoundPreset } from './preset';
import { RoundTrainer } from './round-trainer';
import { runRounds, type Budget } from '../runner/runner';
import { WorkerProcess } from './worker-process';
import { WorkerTeam } from './worker-pool';
import type { RunFolder } from '../runner/run-folder';
import type { TrainingChoice } from '../open-training';
import { withProgress } from '../../adapters/process/progress';

export interface WorkerSettings {
  readonly preset: RoundPreset;
  readonly choice: TrainingChoice;
}

export interface RoundsOptions extends WorkerSettings {
  readonly folder: RunFolder;
  readonly budget: Budget;
  readonly processes: number;
  readonly resume?: boolean;
}

/** Starts the worker processes, each with its own simulator, and trains on them. */
export async function trainInRounds(options: RoundsOptions): Promise<TrainedModel> {
  const { preset, choice, folder, budget } = options;
  const saved = options.resume ? folder.resume() : undefined;
  const length = Math.min(options.processes, preset.workloadsPerRound);
  const entryPath = require.resolve('./worker-main');
  const workers = Array.from({ length }, () => new WorkerProcess(entryPath));
  try {
    await Promise.all(workers.map((worker) => worker.open({ preset, choice })));
    const trainer = new RoundTrainer(preset, new WorkerTeam(workers), choice.seed);
    if (saved) trainer.restore(saved);
    return await withProgress({ label: 'training, %', steps: 100, logged: true }, (step) =>
      runRounds(trainer, folder, budget, (doneShare) => step(Math.floor(100 * doneShare))),
    );
  } finally {
    for (const worker of workers) worker.close();
  }
}
