import { dirname, join } from 'node:path';
import { InputError, parseInput } from '../../lib/input-error';
import { isAboutSelection, SELECTION_SCENARIO_NAMES } from '../../workloads/selection/recognise';
import { readYamlFile, SCENARIO_FILE } from '../../workloads/yaml-file';
import { selectionScenarioSchema, type SelectionScenario } from './selection-scenario';

const BUILT_IN_FOLDER = join(
  dirname(require.resolve('whiskrank/package.json')),
  'workloads/selection/scenarios',
);

/** Undefined if it is some other kind of scenario. */
export async function loadSelectionScenario(
  nameOrFile: string,
): Promise<SelectionScenario | undefined> {
  const isBuiltIn = SELECTION_SCENARIO_NAMES.includes(nameOrFile);
  const path = isBuiltIn ? join(BUILT_IN_FOLDER, `${nameOrFile}.yaml`) : nameOrFile;
  const document = await readYamlFile(path, SCENARIO_FILE);
  if (!document || !isAboutSelection(document)) return undefined;
  const { base, ...own } = document as { base?: unknown };
  if (base === undefined) return parseInput(selectionScenarioSchema, own, path);
  if (typeof base !== 'string' || !SELECTION_SCENARIO_NAMES.includes(base)) {
    throw new InputError(`${path}: base: expected ${SELECTION_SCENARIO_NAMES.join(' or ')}`);
  }
  // Each file states its own version and name.
  const inherited = { ...(await loadSelectionScenario(base)), version: undefined, name: undefined };
  return parseInput(selectionScenarioSchema, { ...inherited, ...own }, path);
}
