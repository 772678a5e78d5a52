import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../lib/input-error';
import { doubtAboutTimes } from '../history/doubts';
import { statInput } from '../input-file';
import { loadScenario } from '../load-scenario';
import { IMPORTED_SCENARIO_FILE } from '../scenario';
import type { Notify } from '../traces/layout';
import { traceFilesOf } from '../traces/read-trace';
import { openTraceFile } from '../traces/trace-file';
import type { FunctionSpec } from '../workload';
import { readYamlFile, SCENARIO_FILE } from '../yaml-file';

/** Only files with such names are opened, since a folder of downloads may hold anything. */
const LIKE_COMPANION = /^(?!\.).*(dur|mem|delay).*\.csv$/i;
const HUAWEI_ARRIVALS = /^requests[_ -]minute$/i;
const HUAWEI_COMPANION = /^(function[_ -]delay|memory[_ -]limit)[_ -]minute$/i;

export interface ServiceFiles {
  /** The files of arrivals and their companions. */
  readonly csvPaths: readonly string[];
  readonly imported?: { readonly path: string; readonly functions: readonly FunctionSpec[] };
}

/** Finds all that `service` reads for `--trace PATH`. */
export async function serviceFilesOf(path: string, notify?: Notify): Promise<ServiceFiles> {
  const stats = await statInput(path);
  if (!stats) throw new InputError(`${path}: no such file or folder`);
  if (stats.isFile() && /\.ya?ml$/i.test(path)) return importAt(path, notify);
  const scenarioPath = join(stats.isDirectory() ? path : dirname(path), IMPORTED_SCENARIO_FILE);
  const trace = await traceNamedIn(scenarioPath);
  if (trace !== undefined && [trace, dirname(trace)].includes(resolve(path))) {
    return importAt(scenarioPath, notify);
  }
  const own = await traceFilesOf(path);
  const beside = stats.isDirectory() ? [] : await companionsBeside(path, notify);
  const inOtherFolders = await Promise.all(own.map(huaweiCompanionsOf));
  const byName = new Intl.Collator('en', { numeric: true }).compare;
  return { csvPaths: [...own.sort(byName), ...beside, ...inOtherFolders.flat()] };
}

async function importAt(path: string, notify?: Notify): Promise<ServiceFiles> {
  const trace = await traceNamedIn(path, true);
  if (trace === undefined) {
    throw new InputError(`${path}: only an import's scenario, which has traffic.trace, is a trace`);
  }
  const { functions, traffic } = await loadScenario(path);
  const doubt = doubtAboutTimes(traffic);
  if (doubt) throw new InputError(`${path}: ${doubt}`);
  notify?.(
    `this is not the imported cluster, but its functions on another; for a forecast, use --scenario ${path}`,
  );
  return { csvPaths: [trace], imported: { path, functions } };
}

/** A scenario that only lies beside a trace need not be valid, or have anything to do with it. */
async function traceNamedIn(path: string, mustBeValid = false): Promise<string | undefined> {
  const reading = readYamlFile(path, SCENARIO_FILE);
  const document = await (mustBeValid ? reading : reading.catch(ignoreBadInput));
  const trace = (document as { traffic?: { trace?: unknown } } | undefined)?.traffic?.trace;
  return typeof trace === 'string' ? resolve(dirname(path), trace) : undefined;
}

/** For each measure, the only file beside the arrivals, or the one with their day's number. */
async function companionsBeside(path: string, notify?: Notify): Promise<string[]> {
  const byMeasure = new Map<string, string[]>();
  for (const name of await namesIn(dirname(path))) {
    const other = join(dirname(path), name);
    if (name === basename(path) || !LIKE_COMPANION.test(name)) continue;
    if (!(await statInput(other))?.isFile()) continue;
    const { contents } = (await openTraceFile(other).catch(ignoreBadInput)) ?? {};
    if (!contents) notify?.(`${other} is left out, since it has no known header`);
    if (contents?.kind !== 'companion' || !contents.read) continue;
    byMeasure.set(contents.measure, [...(byMeasure.get(contents.measure) ?? []), other]);
  }
  const numbersIn = (file: string): string => String(basename(file).match(/\d+/g)?.map(Number));
  return [...byMeasure].flatMap(([measure, all]) => {
    const fitting = all.length > 1 ? all.filter((one) => numbersIn(one) === numbersIn(path)) : all;
    if (fitting.length === 1) return fitting;
    notify?.(
      `none of the ${all.length} files of ${measure} is clearly the trace's; put the right one in a folder with it`,
    );
    return [];
  });
}

/** Huawei's set has a folder for each measure, in which each day has the same name. */
async function huaweiCompanionsOf(path: string): Promise<string[]> {
  const folder = dirname(resolve(path));
  if (!HUAWEI_ARRIVALS.test(basename(folder))) return [];
  const measures = (await namesIn(dirname(folder))).filter((name) => HUAWEI_COMPANION.test(name));
  const paths = measures.map((name) => join(dirname(folder), name, basename(path)));
  const found = await Promise.all(paths.map(statInput));
  return paths.filter((_, index) => found[index]);
}

/** A folder that cannot be listed offers no companions, but its trace may still be readable. */
async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort();
}

function ignoreBadInput(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}
