import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../../lib/input-error';
import { BYTES_PER_MB } from '../../lib/units';
import { refuseUnreadable, statInput } from '../input-file';
import { WindowPool, type TraceWindow, type WindowShape, type WindowSink } from '../window-pool';
import { offerCalls } from './calls';
import { offerCounts } from './counts';
import { LAYOUTS } from './known-layouts';
import type { Companion, Notify } from './layout';
import { openTraceFile, type TraceFile } from './trace-file';

const MAX_TRACE_MB = 1024;
const MAX_FILES = 1000;
const MAX_READING_NOTICES = 10;
const MAX_FOLDERS_SHOWN = 10;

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
  const notices: string[] = [];
  await readFiles(files, pool, notifier(notices));
  const distinct = pool.windows().length;
  if (distinct === 0) throw noWindowError(path, pool);
  await readFiles(excludedFiles, pool.remover(), notifier(notices));
  const windows = pool.windows();
  if (windows.length === 0) throw new InputError(`${path}: every window is in ${excludedPath} too`);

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

export interface RecordedTrace {
  /** When the calls of each name began, in minutes from the first. */
  readonly startsByName: Map<string, number[]>;
  /**
   * For each of `numberColumns`, its values in the order of the starts. Empty unless the file has
   * all those columns.
   */
  readonly valuesByName: Map<string, number[][]>;
  readonly notices: readonly string[];
}

/** Reads one file with a row for each call. Functions of one name in several apps count as one. */
export async function readRecordedTrace(
  path: string,
  numberColumns?: readonly string[],
): Promise<RecordedTrace> {
  const [{ contents }, ...others] = (await openFiles(path)) as [TraceFile, ...TraceFile[]];
  if (contents.kind !== 'calls' || others.length > 0) {
    throw new InputError(`${path}: this scenario needs one file with a row for each of its calls`);
  }
  const notices: string[] = [];
  const startsByName = new Map<string, number[]>();
  const valuesByName = new Map<string, number[][]>();
  const { functions } = await contents.read(notifier(notices), numberColumns);
  for (const { name, startMinutes, values } of functions) {
    const starts = startsByName.get(name) ?? [];
    for (const minute of startMinutes) starts.push(minute);
    startsByName.set(name, starts);
    const known = valuesByName.get(name);
    if (known) values.forEach((column, at) => column.forEach((value) => known[at]!.push(value)));
    else if (values.length > 0) valuesByName.set(name, values);
  }
  return { startsByName, valuesByName, notices };
}

/**
 * Collects notices without repeats, since the files of a folder, and the rows of a file, tend to
 * give the same ones.
 */
export function notifier(notices: string[]): Notify {
  return (notice) => {
    if (notices.length > MAX_READING_NOTICES || notices.includes(notice)) return;
    notices.push(notices.length < MAX_READING_NOTICES ? notice : 'more notices are left out');
  };
}

async function readFiles(
  files: readonly TraceFile[],
  sink: WindowSink,
  notify: Notify,
): Promise<void> {
  for (const { contents } of files) {
    if (contents.kind === 'calls') offerCalls(await contents.read(notify), sink);
    if (contents.kind === 'counts') {
      for await (const { callsByMinute } of contents.read(notify)) offerCounts(callsByMinute, sink);
    }
  }
}

function isCompanion(file: TraceFile): file is TraceFile & { contents: Companion } {
  return file.contents.kind === 'companion';
}

/** Sizes and headers are checked first, so that a bad file is refused before any long read. */
export async function openFiles(path: string, filePaths?: readonly string[]): Promise<TraceFile[]> {
  const files: TraceFile[] = [];
  let totalBytes = 0;
  for (const filePath of filePaths ?? (await traceFilesOf(path))) {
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

/** The files that reading the trace at `path` opens. */
export async function traceFilesOf(path: string): Promise<string[]> {
  return (await statInput(path))?.isDirectory() ? csvFilesIn(path) : [path];
}

/** Includes the files of any subfolder in which a layout keeps its arrivals. */
async function csvFilesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(refuseUnreadable(folder));
  const names = entries.map(({ name }) => name).sort();
  const paths = names
    .filter((name) => /^[^.].*\.csv$/i.test(name))
    .map((name) => join(folder, name));
  for (const name of names) {
    const holdsArrivals = LAYOUTS.some(({ subfolder }) => subfolder === name.toLowerCase());
    if (holdsArrivals) paths.push(...(await csvFilesIn(join(folder, name))));
  }
  if (paths.length === 0) {
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    const shown = folders.sort().slice(0, MAX_FOLDERS_SHOWN).join(', ');
    const hint = shown && `; pass the folder that has the arrivals (here are ${shown})`;
    throw new InputError(`${folder}: the folder holds no .csv file${hint}`);
  }
  if (paths.length > MAX_FILES) {
    throw new InputError(`${folder}: ${paths.length} CSV files, but at most ${MAX_FILES} are read`);
  }
  return paths;
}

function companionError({ path, contents }: { path: string; contents: Companion }): InputError {
  return new InputError(
    `${path}: this file holds functions' ${contents.measure}, not their arrivals. ` +
      `Pass ${contents.arrivalsAreIn}`,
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
