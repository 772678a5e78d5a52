import { existsSync, mkdirSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { ActivationStore, type CouchDbSettings } from '../adapters/couchdb';
import { lockOutput } from '../adapters/output-lock';
import { partialPathFor } from '../adapters/replace-file';
import { InputError, messageOf, parseInput } from '../core/input-error';
import { sum } from '../core/statistics';
import { functionsOf, profilesOf } from '../workloads/history/functions';
import { History, LEFT_OUT } from '../workloads/history/history';
import { scenarioOfHistory, type ClusterShape } from '../workloads/history/scenario-of-history';
import { traceOfHistory } from '../workloads/history/trace-of-history';
import { MAX_FUNCTIONS, scenarioSchema } from '../workloads/scenario';
import { scenarioText } from '../workloads/scenario-text';
import { withProgress } from './progress';

export interface ImportRequest extends ClusterShape {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly since?: number;
  readonly threads: number;
}

export interface ImportReport extends Readonly<Files> {
  readonly calls: number;
  readonly functions: number;
  readonly coldStarts: number;
  readonly leftOut: History['leftOut'];
  readonly cluster: { count: number; cores: number; memoryMb: number };
}

type Files = Record<'trace' | 'scenario' | 'profiles', string>;

export async function importHistory(
  couchDb: CouchDbSettings,
  request: ImportRequest,
): Promise<ImportReport> {
  const store = new ActivationStore(couchDb);
  const documents = await store.check();
  const files = prepareFiles(request);
  const history = new History(request.since);
  await withProgress({ label: 'reading', steps: documents, logged: false }, async (step) => {
    let read = 0;
    for await (const page of store.pages()) {
      for (const activation of page) {
        if (activation) history.add(activation);
        else history.leftOut.others++;
      }
      step((read += page.length));
    }
  });
  if (history.calls === 0) throw noCallsError(couchDb.database, history);

  const imported = functionsOf(history.busiest(MAX_FUNCTIONS), request.threads);
  const { functions } = imported;
  const scenario = scenarioOfHistory(imported, request, basename(files.trace));
  parseInput(scenarioSchema, scenario, 'the imported scenario');
  await writeAll([
    [files.trace, traceOfHistory(functions)],
    [files.profiles, `${JSON.stringify(profilesOf(functions), null, 1)}\n`],
    [files.scenario, scenarioText(scenario)],
  ]);
  return {
    calls: history.calls,
    functions: functions.length,
    coldStarts: sum(functions.map(({ coldStarts }) => coldStarts)),
    leftOut: history.leftOut,
    cluster: scenario.invokers[0]!,
    ...files,
  };
}

export function describeLeftOut(leftOut: History['leftOut']): string[] {
  return Object.entries(leftOut)
    .filter(([, count]) => count > 0)
    .map(([reason, count]) => `${count} ${LEFT_OUT[reason as keyof typeof LEFT_OUT]}`);
}

function prepareFiles({ out, overwrite }: ImportRequest): Files {
  const files = {
    trace: resolve(out, 'trace.csv'),
    scenario: resolve(out, 'scenario.yaml'),
    profiles: resolve(out, 'profiles.json'),
  };
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write to ${out}: ${messageOf(error)}`);
  }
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

function noCallsError(database: string, { leftOut }: History): InputError {
  const others = describeLeftOut(leftOut);
  const finding = others.length > 0 ? `holds only ${others.join('; ')}` : 'is empty';
  const hint =
    `. The right database's name usually ends in "activations"; if OpenWhisk keeps them in ` +
    'another store, such as Elasticsearch, they cannot be imported';
  return new InputError(`no call to import: "${database}" ${finding}${leftOut.tooOld ? '' : hint}`);
}
