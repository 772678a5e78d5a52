import { LocalWorker } from '../training/rounds/worker';
import { serveWorker } from '../training/rounds/worker-process';
import { openTraining } from './open-simulation';
import type { WorkerSettings } from './train-in-rounds';

serveWorker(async ({ preset, choice }: WorkerSettings) => {
  return LocalWorker.create(preset, (await openTraining(choice)).environment);
});
