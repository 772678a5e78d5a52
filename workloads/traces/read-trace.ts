import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../../core/input-error';
import { BYTES_PER_MB } from '../../core/units';
import { refuseUnreadable, statInput } from '../input-file';
import { WindowPool, type TraceWindow, type WindowShape, type WindowSink } from '../window-pool';
import { readCounts } from './azure-2019';
import { readCalls, readStarts } from './azure-2021';
import { openTraceFile, type TraceFile } from './trace-file';

const MAX_TRACE_MB = 1024;
const MAX_FILES = 100;

export interface Trace {
  /** Never empty. */
  readonly windows: readonly TraceWindow[];
  readonly notices: readonly string[];
}

/**
 * The distinct windows of a trace file, or of all the CSV files in a folder, but for those that
 * the trace at `excludedPath` has too.
 */
export async function readTrace(
  path: string,
  shape: WindowShape,
  excludedPath?: string,
): Promise<Trace> {
  const files = await openFiles(path);
  const excludedFiles = excludedPath === undefined ? [] : await openFiles(excludedPath);
  const pool = new WindowPool(shape);
  await readFiles(files, pool);
  const distinct = pool.windows().length;
  if (distinct === 0) throw noWindowError(path, pool);
  await readFiles(excludedFiles, pool.remover());
  const windows = pool.windows();
  if (windows.length === 0) throw new InputError(`${path}: every window is in ${excludedPath} too`);

  const notices = [];
  if (excludedPath !== undefined) {
    notices.push(`left out ${distinct - windows.length} of ${distinct} windows as duplicates`);
  }
  const companions = files.filter(isCompanion);
  if (companions.length > 0) {
    const names = companions.map((file) => basename(file.path));
    notices.push(`skipped for holding no arrivals: ${names.join(', ')}`);
  }
  if (pool.shortestRepeatedMinutes < shape.minutes) {
    notices.push(
      `a trace of ${pool.shortestRepeatedMinutes} min is repeated to fill the scenario's ` +
        `${shape.minutes} min`,
    );
  }
  return { windows, notices };
}

/** Of one file with a row for each call: when each function's began, in minutes from the first. */
export async function readStartsByName(path: string): Promise<Map<string, number[]>> {
  const [{ layout, ...file }, ...others] = (await openFiles(path)) as [TraceFile, ...TraceFile[]];
  if (layout.kind !== 'calls' || others.length > 0) {
    throw new InputError(`${path}: this scenario needs one file with a row for each of its calls`);
  }
  const { startSecondsByFunction, firstSeconds } = await readStarts({ ...file, layout });
  const byName = new Map<string, number[]>();
  for (const [id, starts] of startSecondsByFunction) {
    const name = id.split('\n').at(-1)!;
    const minutes = starts.map((start) => (start - firstSeconds) / 60);
    byName.set(name, minutes.concat(byName.get(name) ?? []));
  }
  return byName;
}

async function readFiles(files: readonly TraceFile[], sink: WindowSink): Promise<void> {
  for (const { layout, ...file } of files) {
    if (layout.kind === 'counts') await readCounts({ ...file, layout }, sink);
    if (layout.kind === 'calls') await readCalls({ ...file, layout }, sink);
  }
}

function isCompanion({ layout }: TraceFile): boolean {
  return layout.kind === 'companion';
}

/** Sizes and headers are checked first, so that a bad file is refused before any long read. */
async function openFiles(path: string): Promise<TraceFile[]> {
  const isFolder = (await statInput(path))?.isDirectory();
  const files = [];
  let totalBytes = 0;
  for (const filePath of isFolder ? await csvFilesIn(path) : [path]) {
    const stats = await statInput(filePath);
    if (!stats) throw new InputError(`${filePath}: no such file or folder`);
    if (!stats.isFile()) throw new InputError(`${filePath}: a trace must be a regular file`);
    if (stats.size === 0) throw new InputError(`${filePath}: the file is empty`);
    totalBytes += stats.size;
    if (totalBytes > MAX_TRACE_MB * BYTES_PER_MB) {
      throw new InputError(
        `${path}: a trace may hold at most ${MAX_TRACE_MB} MB; pass fewer days or fewer rows`,
      );
    }
    files.push(await openTraceFile(filePath));
  }
  if (files.every(isCompanion)) throw companionError(files[0]!);
  return files;
}

async function csvFilesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder).catch(refuseUnreadable(folder));
  const names = entries.filter((name) => /^[^.].*\.csv$/i.test(name)).sort();
  if (names.length === 0) throw new InputError(`${folder}: the folder holds no .csv file`);
  if (names.length > MAX_FILES) {
    throw new InputError(`${folder}: ${names.length} CSV files, but at most ${MAX_FILES} are read`);
  }
  return names.map((name) => join(folder, name));
}

function companionError({ path, layout }: TraceFile): InputError {
  const contents = layout.kind === 'companion' ? layout.contents : 'other figures';
  return new InputError(
    `${path}: this file holds functions' ${contents}, not their arrivals. Pass the invocations ` +
      'file (invocations_per_function_md.anon.dNN.csv in the Azure 2019 set)',
  );
}

function noWindowError(path: string, { shape, fewestRefusedCalls }: WindowPool): InputError {
  return new InputError(
    fewestRefusedCalls === Infinity
      ? `${path}: no call in any whole window of ${shape.minutes} minutes`
      : `${path}: the quietest window of ${shape.minutes} minutes has ${fewestRefusedCalls} ` +
          `calls, but a whole workload may have only ${shape.maxCalls}. In the scenario, raise ` +
          'traffic.calls.max or lower traffic.windowMinutes',
  );
}
