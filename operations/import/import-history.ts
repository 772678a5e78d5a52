import { existsSync, mkdirSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { lockOutput } from '../../adapters/files/output-lock';
import { refuseSharedFiles } from '../../adapters/files/output-paths';
import { partialPathFor } from '../../adapters/files/replace-file';
import type { CouchDbSettings } from '../../adapters/openwhisk/couchdb';
import { checkReplay, type ReplayCheck } from '../../evaluation/replay-check';
import { InputError, messageOf } from '../../lib/input-error';
import { sum } from '../../lib/statistics';
import { fitHistory } from '../../simulator/calibration/fit-history';
import { simulatedEnvironment } from '../../simulator/simulated-environment';
import { profilesOf } from '../../workloads/history/functions';
import { History } from '../../workloads/history/history';
import { alignHistory } from '../../workloads/history/measured-history';
import {
  clusterOf,
  fittedFunctions,
  scenarioOfHistory,
  type ClusterShape,
} from '../../workloads/history/scenario-of-history';
import { traceOfHistory } from '../../workloads/history/trace-of-history';
import { recordedSource } from '../../workloads/recorded-source';
import { MAX_FUNCTIONS, IMPORTED_SCENARIO_FILE } from '../../workloads/scenario';
import { scenarioText } from '../../workloads/scenario-text';
import { distinctEpisodes } from '../../workloads/workload';
import { openHistory } from './read-history';

/** These are the defaults of `evaluate`, so that both commands show the same replay. */
const SEED = 1;
const CHECKED_EPISODES = 100;

export interface ImportRequest extends ClusterShape {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly since?: number;
  readonly until?: number;
  readonly threads?: number;
}

export interface ImportReport extends Readonly<Files> {
  readonly calls: number;
  readonly functions: number;
  readonly coldStarts: number;
  readonly leftOut: History['leftOut'];
  readonly clockOffsetMs: number;
  readonly replay: ReplayCheck;
  readonly cluster: { count: number; cores: number; memoryMb: number };
}

type Files = Record<'trace' | 'scenario' | 'profiles', string>;

/** `origin` is a database, or the path of a file of records. */
export async function importHistory(
  origin: CouchDbSettings | string,
  request: ImportRequest,
): Promise<ImportReport> {
  const read = await openHistory(origin);
  const files = prepareFiles(request, typeof origin === 'string' ? origin : undefined);
  const history = await read(new History(request.since, request.until));

  const aligned = alignHistory(history.busiest(MAX_FUNCTIONS));
  const cluster = clusterOf(aligned, request);
  const { measured, fit, scenario } = await fitHistory(aligned, cluster, request.threads);
  const source = recordedSource(scenario, measured.timeline, basename(files.trace));
  const replay = await checkReplay(simulatedEnvironment(scenario, source, SEED), source, {
    episodes: distinctEpisodes(source, CHECKED_EPISODES),
    seed: SEED,
  });
  const functions = fittedFunctions(measured, fit);
  await writeAll([
    [files.trace, traceOfHistory(measured, aligned.originMs)],
    [files.profiles, `${JSON.stringify(profilesOf(functions), null, 1)}\n`],
    [files.scenario, scenarioText(scenarioOfHistory(measured, fit, basename(files.trace)))],
  ]);
  return {
    calls: history.calls,
    functions: functions.length,
    coldStarts: sum(functions.map(({ coldStarts }) => coldStarts)),
    leftOut: history.leftOut,
    clockOffsetMs: aligned.clockOffsetMs,
    cluster,
    replay: replay!,
    ...files,
  };
}

function prepareFiles({ out, overwrite }: ImportRequest, input?: string): Files {
  const files = {
    trace: resolve(out, 'trace.csv'),
    scenario: resolve(out, IMPORTED_SCENARIO_FILE),
    profiles: resolve(out, 'profiles.json'),
  };
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write to ${out}: ${messageOf(error)}`);
  }
  refuseSharedFiles([input], Object.values(files));
  for (const path of Object.values(files)) lockOutput(path);
  const earlier = Object.values(files).find((path) => existsSync(path));
  if (earlier && !overwrite) {
    throw new InputError(`${earlier} exists; choose another --out, or add --overwrite`);
  }
  return files;
}

/** None replaces an earlier file until all are written. */
async function writeAll(files: readonly [string, Iterable<string>][]): Promise<void> {
  const partialPaths = new Map(files.map(([path]) => [path, partialPathFor(path)]));
  try {
    for (const [path, contents] of files) await writeFile(partialPaths.get(path)!, contents);
    for (const [path, partialPath] of partialPaths) await rename(partialPath, path);
  } catch (error) {
    throw new InputError(`cannot write the import: ${messageOf(error)}`);
  } finally {
    for (const partialPath of partialPaths.values()) await rm(partialPath, { force: true });
  }
}
