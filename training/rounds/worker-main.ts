// The entry point of each worker process.
import { LocalWorker } from './worker';
import { serveWorker } from './worker-process';
import { openTraining } from '../open-training';
import type { WorkerSettings } from './train-in-rounds';

serveWorker(async ({ preset, choice }: WorkerSettings) => {
  return LocalWorker.create(preset, await openTraining(choice));
});
