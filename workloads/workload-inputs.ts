import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { InputDigests } from '../core/episodes/input-digests';
import { refuseUnreadable } from './input-file';
import { loadScenario, scenarioPathOf } from './load-scenario';
import { traceFilesOf } from './traces/read-trace';
import { readYamlFile, SCENARIO_FILE } from './yaml-file';

/** The fields of a scenario that change no workload. */
const COMMENTARY = ['description', 'evaluation'];

interface WorkloadChoice {
  readonly scenario?: string;
  readonly trace?: string;
  readonly exclude?: string;
}

/** The files and folders that the workloads come from. */
export async function workloadInputs(choice: WorkloadChoice): Promise<string[]> {
  const { scenario, trace, exclude } = choice;
  const inputs = scenario === undefined ? [] : [await scenarioPathOf(scenario)];
  for (const path of [trace, exclude, await ownTraceOf(scenario)]) {
    if (path === undefined) continue;
    const files = await traceFilesOf(path);
    const folders = files.filter((file) => file !== path).map(dirname);
    inputs.push(...new Set(folders), ...files);
  }
  return inputs;
}

/** Call it once the workloads have been opened, which checks the files and their sizes. */
export async function digestsOf({ scenario, trace }: WorkloadChoice): Promise<InputDigests> {
  const tracePath = trace ?? (await ownTraceOf(scenario));
  return {
    ...(scenario !== undefined && { scenario: await scenarioDigest(scenario) }),
    ...(tracePath !== undefined && { trace: await traceDigest(tracePath) }),
  };
}

async function ownTraceOf(scenario: string | undefined): Promise<string | undefined> {
  return scenario === undefined ? undefined : (await loadScenario(scenario)).traffic.trace;
}

/**
 * A digest of the values that the file states. Its comments, its layout and the defaults that a
 * later release adds therefore do not count as changes.
 */
async function scenarioDigest(nameOrFile: string): Promise<string> {
  const document = await readYamlFile(await scenarioPathOf(nameOrFile), SCENARIO_FILE);
  const fields = Object.entries(document!).filter(([name]) => !COMMENTARY.includes(name));
  const text = JSON.stringify(Object.fromEntries(fields), (_key, value: unknown) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return createHash('sha256').update(text).digest('hex');
}

async function traceDigest(path: string): Promise<string> {
  const digests: string[] = [];
  for (const file of await traceFilesOf(path)) {
    const hash = createHash('sha256').setEncoding('hex');
    await pipeline(createReadStream(file), hash).catch(refuseUnreadable(file));
    digests.push(hash.read() as string);
  }
  return createHash('sha256').update(digests.sort().join()).digest('hex');
}
