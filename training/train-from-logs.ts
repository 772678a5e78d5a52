import { basename, resolve } from 'node:path';
import { refuseSharedFiles } from '../adapters/files/output-paths';
import { DEFAULT_MODEL } from '../core/registry/policies';
import { presentNameOf } from '../core/registry/stored-models';
import { LogLearner } from './logs/log-learner';
import { LogTrainer } from './logs/log-trainer';
import { listLogs, readRecords } from './logs/read-records';
import { Usage } from './logs/usage';
import { RunFolder } from './runner/run-folder';
import { runTraining, type TrainingRun } from './runner/runner';
import { openStartingModel } from './starting-model';

export interface FromLogsOptions {
  readonly fromLogs: readonly string[];
  readonly model?: string;
  readonly seed: number;
  readonly out: string;
  readonly overwrite?: boolean;
}

/** Makes one update from the agent's trajectory logs. */
export async function trainFromLogs(options: FromLogsOptions): Promise<TrainingRun> {
  const { fromLogs, seed } = options;
  const files = await listLogs(fromLogs);
  const start = await openStartingModel(options.model ?? (await defaultModelFor(files)), seed);
  const arrivals = fromLogs.map((path) => basename(resolve(path))).join(', ');
  const run = { preset: 'from-logs', scenario: '', arrivals, seed, start: start.description };
  const folder = new RunFolder(options.out, { ...run, place: 'trajectory logs' });
  refuseSharedFiles([...fromLogs, ...files], [folder.logPath]);
  folder.claim({ overwrite: options.overwrite });

  const trainer = new LogTrainer(await LogLearner.create(start), files, seed);
  const model = await runTraining(trainer, { episodes: 1, durationMs: Infinity }, { folder });
  const { logs, update } = trainer.lastReport!;
  return { model, folder, figures: { logs, update }, lines: logs.describe() };
}

/** Logs teach only the weights that made them, which the default's name may no longer stand for. */
async function defaultModelFor(files: readonly string[]): Promise<string> {
  for await (const record of readRecords(files.toReversed(), new Usage())) {
    if (record.type === 'decision') return presentNameOf(DEFAULT_MODEL, record.model ?? undefined);
  }
  return DEFAULT_MODEL;
}
