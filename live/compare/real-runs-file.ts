import { resolve } from 'node:path';
import { readJsonFile } from '../../adapters/files/json-file';
import { replaceFile } from '../../adapters/files/replace-file';
import { realRunsSchema, type RealRuns } from '../../evaluation/real-comparison';

const MAX_RUNS_MB = 256;

export function runsPath(folder: string): string {
  return resolve(folder, 'runs.json');
}

export function readRealRuns(folder: string): Promise<RealRuns> {
  return readJsonFile(realRunsSchema, runsPath(folder), MAX_RUNS_MB);
}

export function saveRealRuns(folder: string, real: RealRuns): void {
  replaceFile(runsPath(folder), JSON.stringify(real));
}
