import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, parseInput } from '../lib/input-error';
import { withOverrides } from './overrides';
import { scenarioSchema, type Scenario } from './scenario';
import { isAboutSelection, SELECTION_SCENARIO_NAMES } from './selection/recognise';
import { serviceScenarioSchema, type ServiceScenario } from './service/settings';
import { readYamlFile, SCENARIO_FILE } from './yaml-file';

const BUILT_IN_FOLDER = join(
  dirname(require.resolve('whiskrank/package.json')),
  'workloads',
  'scenarios',
);

export interface ServiceFile extends ServiceScenario {
  /** The overrides that change the invokers, which have yet to be sized. */
  readonly sizedOverrides: readonly string[];
}

export async function builtInScenarioNames(): Promise<string[]> {
  const files = await readdir(BUILT_IN_FOLDER);
  return files
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .sort();
}

/** A built-in name wins over a file of the same name, which `./NAME` still reaches. */
export async function scenarioPathOf(nameOrFile: string): Promise<string> {
  const isBuiltIn = (await builtInScenarioNames()).includes(nameOrFile);
  return isBuiltIn ? join(BUILT_IN_FOLDER, `${nameOrFile}.yaml`) : nameOrFile;
}

/** What the scenario proposes for `evaluate`. It opens no trace. */
export async function loadEvaluation(
  nameOrFile: string,
  overrides: readonly string[] = [],
): Promise<Scenario['evaluation']> {
  return (await readScenario(nameOrFile, overrides)).evaluation;
}

/** A scenario that lists its invokers and functions. `openScenario` takes the other kind too. */
export async function loadScenario(
  nameOrFile: string,
  overrides: readonly string[] = [],
): Promise<Scenario> {
  const scenario = await readScenario(nameOrFile, overrides);
  if (!('service' in scenario)) return scenario;
  throw new InputError(`${nameOrFile} is a cluster in service, which this command does not take`);
}

/** Each of `overrides` is a `PATH=VALUE` that changes a field of the file. */
export async function readScenario(
  nameOrFile: string,
  overrides: readonly string[] = [],
): Promise<Scenario | ServiceFile> {
  const path = await scenarioPathOf(nameOrFile);
  const document = await readYamlFile(path, SCENARIO_FILE);
  if (document ? isAboutSelection(document) : SELECTION_SCENARIO_NAMES.includes(nameOrFile)) {
    throw new InputError(`${nameOrFile} compares model selectors, which only evaluate does`);
  }
  if (!document) {
    const all = [...(await builtInScenarioNames()), ...SELECTION_SCENARIO_NAMES].join(', ');
    throw new InputError(`"${nameOrFile}" is neither a file nor a built-in scenario (${all})`);
  }
  const source = overrides.length > 0 ? `${nameOrFile} with ${overrides.join(', ')}` : path;
  if ('service' in document) return serviceFileOf(document, overrides, source);
  const changed = withOverrides(document, overrides, scenarioSchema);
  const scenario = parseInput(scenarioSchema, changed, source);
  scenario.traffic.trace &&= resolve(dirname(path), scenario.traffic.trace);
  return scenario;
}

function serviceFileOf(
  document: object,
  overrides: readonly string[],
  source: string,
): ServiceFile {
  const sizedOverrides = overrides.filter((text) => /^\s*invokers\./.test(text));
  const others = overrides.filter((text) => !sizedOverrides.includes(text));
  // YAML reads a block with no fields as null.
  const filled = { ...document, service: (document as { service: unknown }).service ?? {} };
  const changed = withOverrides(filled, others, serviceScenarioSchema);
  return { ...parseInput(serviceScenarioSchema, changed, source), sizedOverrides };
}
