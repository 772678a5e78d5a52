import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { InputError, messageOf, parseInput } from '../core/input-error';
import { BYTES_PER_MB } from '../core/units';
import { refuseUnreadable, statInput } from './input-file';
import { scenarioSchema, type Scenario } from './scenario';

const MAX_SCENARIO_MB = 4;
const BUILT_IN_FOLDER = join(
  dirname(require.resolve('whiskrank/package.json')),
  'workloads',
  'scenarios',
);

export async function builtInScenarioNames(): Promise<string[]> {
  const files = await readdir(BUILT_IN_FOLDER);
  return files
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .sort();
}

/** A built-in name wins over a file of the same name, which `./NAME` still reaches. */
export async function loadScenario(nameOrFile: string): Promise<Scenario> {
  const names = await builtInScenarioNames();
  const path = names.includes(nameOrFile)
    ? join(BUILT_IN_FOLDER, `${nameOrFile}.yaml`)
    : nameOrFile;
  const stats = await statInput(path);
  if (!stats?.isFile()) {
    throw new InputError(
      `"${nameOrFile}" is neither a file nor a built-in scenario (${names.join(', ')})`,
    );
  }
  if (stats.size > MAX_SCENARIO_MB * BYTES_PER_MB) {
    throw new InputError(`${path}: a scenario file may hold at most ${MAX_SCENARIO_MB} MB`);
  }
  const bytes = await readFile(path).catch(refuseUnreadable(path));
  const scenario = parseInput(
    scenarioSchema,
    parseYaml(new TextDecoder().decode(bytes), path),
    path,
  );
  scenario.traffic.trace &&= resolve(dirname(path), scenario.traffic.trace);
  return scenario;
}

function parseYaml(text: string, path: string): object {
  if (text.includes('\0')) throw new InputError(`${path}: not UTF-8 text; save it as UTF-8`);
  let document: unknown;
  try {
    document = parse(text.replace(/\r\n?/g, '\n'), { merge: true, logLevel: 'error' });
  } catch (error) {
    // Below its first line, the library's message quotes the file.
    const [reason] = messageOf(error).split(/:?\n/);
    const hint = /^ *\t/m.test(text) ? '; indent with spaces, not tabs' : '';
    throw new InputError(`${path}: not valid YAML: ${reason}${hint}`);
  }
  if (typeof document !== 'object' || document === null || Array.isArray(document)) {
    throw new InputError(
      `${path}: not a scenario; expected YAML with version, name, invokers, functions and traffic`,
    );
  }
  return document;
}
