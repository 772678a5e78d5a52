import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { InputDigests } from '../core/episodes/input-digests';
import { refuseUnreadable } from './input-file';
import { readScenario, scenarioPathOf } from './load-scenario';
import type { ScenarioChoice } from './open-scenario';
import { serviceFilesOf } from './service/service-files';
import { traceFilesOf } from './traces/read-trace';
import { variedFilesOf } from './varied/traces';
import { readYamlFile, SCENARIO_FILE } from './yaml-file';

/** The fields of a scenario that change no workload. */
const COMMENTARY = ['description', 'evaluation'];

interface WorkloadChoice extends Partial<ScenarioChoice> {
  /** Played beside the first. */
  readonly otherTraces?: readonly string[];
}

/** The files and folders that the workloads come from. */
export async function workloadInputs(choice: WorkloadChoice): Promise<string[]> {
  const { scenario, exclude } = choice;
  const inputs = scenario === undefined ? [] : [await scenarioPathOf(scenario)];
  const traces = await tracesOf(choice);
  if (exclude !== undefined) traces.push({ path: exclude, files: await traceFilesOf(exclude) });
  for (const { path, files } of traces) {
    // A new CSV file in a folder of the trace would become a part of it.
    const inFolders = files.filter((file) => resolve(file).startsWith(resolve(path) + sep));
    inputs.push(...new Set(inFolders.map(dirname)), ...files);
  }
  return inputs;
}

/** Call it once the workloads have been opened, which checks the files and their sizes. */
export async function digestsOf(choice: WorkloadChoice): Promise<InputDigests> {
  const traces = await tracesOf(choice);
  const played = choice.scenario === undefined ? traces : traces.slice(0, 1);
  return {
    ...(choice.scenario !== undefined && {
      scenario: await scenarioDigest(choice.scenario, choice.overrides),
    }),
    ...(played.length > 0 && { trace: await traceDigest(played.flatMap(({ files }) => files)) }),
  };
}

/**
 * The trace that was given, and then the scenario's own; the first of them is played. Without a
 * scenario, all that were given are played, with the run times and memory beside them.
 */
async function tracesOf({
  scenario,
  trace,
  otherTraces = [],
  overrides,
}: WorkloadChoice): Promise<{ path: string; files: readonly string[] }[]> {
  if (scenario === undefined) {
    const given = trace === undefined ? [] : [trace, ...otherTraces];
    return Promise.all(given.map(async (path) => ({ path, files: await variedFilesOf(path) })));
  }
  const read = await readScenario(scenario, overrides);
  if ('service' in read) {
    if (trace === undefined) return [];
    const { csvPaths, imported } = await serviceFilesOf(trace);
    return [{ path: trace, files: imported ? [imported.path, ...csvPaths] : csvPaths }];
  }
  const paths = [trace, read.traffic.trace].filter((path) => path !== undefined);
  return Promise.all(paths.map(async (path) => ({ path, files: await traceFilesOf(path) })));
}

/**
 * A digest of the values that the file states. Its comments, its layout and the defaults that a
 * later release adds therefore do not count as changes.
 */
export async function scenarioDigest(
  nameOrFile: string,
  overrides: readonly string[] = [],
): Promise<string> {
  const document = await readYamlFile(await scenarioPathOf(nameOrFile), SCENARIO_FILE);
  const fields = Object.entries(document!).filter(([name]) => !COMMENTARY.includes(name));
  const text = JSON.stringify(Object.fromEntries(fields), (_key, value: unknown) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return createHash('sha256')
    .update([text, ...overrides].join('\n'))
    .digest('hex');
}

async function traceDigest(files: readonly string[]): Promise<string> {
  const digests: string[] = [];
  for (const file of files) {
    const hash = createHash('sha256').setEncoding('hex');
    await pipeline(createReadStream(file), hash).catch(refuseUnreadable(file));
    digests.push(hash.read() as string);
  }
  return createHash('sha256').update(digests.sort().join()).digest('hex');
}
