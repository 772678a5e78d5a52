import { basename, resolve } from 'node:path';
import { InputError } from '../lib/input-error';
import { LogLearner } from './logs/log-learner';
import { listLogs } from './logs/read-records';
import type { Usage } from './logs/usage';
import { RunFolder, type TrainingRun } from './runner/run-folder';
import { refuseSharedFiles } from '../adapters/files/output-paths';
import { openStartingModel } from './starting-model';

/** With fewer, an update is noise. */
const MIN_EFFECTIVE_DECISIONS = 100;

export interface FromLogsOptions {
  readonly fromLogs: readonly string[];
  readonly model?: string;
  readonly seed: number;
  readonly out: string;
  readonly overwrite?: boolean;
}

export async function trainFromLogs(options: FromLogsOptions): Promise<TrainingRun> {
  const { fromLogs, seed, overwrite = false } = options;
  const files = await listLogs(fromLogs);
  const start = await openStartingModel(options.model, seed);
  const arrivals = fromLogs.map((path) => basename(resolve(path))).join(', ');
  const run = { preset: 'from-logs', scenario: '', arrivals, seed, start: start.description };
  const folder = new RunFolder(options.out, { ...run, place: 'trajectory logs' });
  refuseSharedFiles([...fromLogs, ...files], [folder.logPath]);
  folder.prepare({ overwrite });

  const learner = await LogLearner.create(start);
  const { usage, meanFctMs, update } = await learner.learn(files, seed);
  const problem = problemWith(usage);
  if (problem) throw new InputError([problem, ...usage.describe()].join('\n'));

  const report = { episode: 1, meanFctMs, update, logs: usage };
  folder.begin({ overwrite });
  folder.logEpisode(report);
  const model = learner.model(1, usage.describe());
  return { model, folder, figures: { logs: usage, update }, lines: usage.describe() };
}

function problemWith(usage: Usage): string | undefined {
  if (usage.isTooFar) {
    return 'the logs are too far from this model to learn from; give --model the one that wrote them';
  }
  if (usage.effectiveDecisions >= MIN_EFFECTIVE_DECISIONS) return undefined;
  return `the logs hold too little to learn from, which takes ${MIN_EFFECTIVE_DECISIONS} explored decisions`;
}
