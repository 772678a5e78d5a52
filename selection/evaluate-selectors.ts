import { createHash } from 'node:crypto';
import { VERSION } from '../adapters/process/version';
import { InputError } from '../lib/input-error';
import { resolveSelector } from './core/selectors/registry';
import { OutputFile } from '../adapters/files/output-file';
import { compareSelectors } from './report/compare-selectors';
import type { SelectionReport } from './report/sections';
import { answerThesis } from './report/thesis-questions';
import { serveModels } from './simulation/serve-models';
import { casesOf, type SelectionCase } from './simulation/cases';
import type { SelectionScenario } from './simulation/selection-scenario';
import { reserveOutputs } from '../adapters/files/output-paths';
import { withProgress } from '../adapters/process/progress';

const DEFAULT_REFERENCE = 'mulambda';
const THESIS_SCENARIO = 'mulambda';
const MAX_CASES = 1000;
/** Each request is kept, for the percentiles. */
const MAX_REQUESTS_PER_SELECTOR = 3_000_000;

interface SelectorChoice {
  readonly scenario: string;
  readonly selector: readonly string[];
  readonly episodes: number;
  readonly seed: number;
  readonly reference?: string;
  readonly report?: string;
}

/** Compares the selectors in the simulator. `report` is the path of the page, if one was asked for. */
export async function evaluateSelectors(
  scenario: SelectionScenario,
  options: SelectorChoice,
): Promise<SelectionReport & { readonly report?: string }> {
  const { seed, episodes } = options;
  const selectors = [...new Set(options.selector)];
  selectors.forEach(resolveSelector);
  const reference =
    options.reference ??
    (selectors.includes(DEFAULT_REFERENCE) ? DEFAULT_REFERENCE : selectors[0]!);
  if (!selectors.includes(reference)) {
    throw new InputError(`--reference: "${reference}" is not among ${selectors.join(', ')}`);
  }
  const cases = listCases(scenario, episodes);
  reserveOutputs([options.scenario], [options.report]);
  const page = options.report === undefined ? undefined : new OutputFile(options.report);

  const steps = cases.length * selectors.length * episodes;
  const comparison = await withProgress({ label: 'simulating', steps, logged: false }, (step) =>
    compareSelectors(cases, {
      selectors,
      reference,
      episodes,
      serve: (selectionCase, selector, episode) =>
        serveModels(selectionCase, resolveSelector(selector), [seed, episode]).finally(step),
    }),
  );
  const questions = options.scenario === THESIS_SCENARIO ? answerThesis(comparison.cases) : [];
  // The keys are not sorted, since the order of the schedules and use cases is that of the cases.
  const inputs = { scenario: createHash('sha256').update(JSON.stringify(scenario)).digest('hex') };
  const run = {
    simulated: true,
    scenario: scenario.name,
    episodes,
    seed,
    version: VERSION,
    inputs,
  };
  const report = { ...run, ...comparison, questions };
  if (page) {
    const { selectionPage } = await import('./report/page.js');
    page.write(await selectionPage(report));
    page.close();
  }
  return { ...report, report: page?.path };
}

function listCases(scenario: SelectionScenario, episodes: number): SelectionCase[] {
  const cases: SelectionCase[] = [];
  let requests = 0;
  for (const selectionCase of casesOf(scenario)) {
    if (cases.push(selectionCase) > MAX_CASES) {
      throw new InputError(`a scenario's experiments may have at most ${MAX_CASES} cases in all`);
    }
    requests += episodes * selectionCase.requests;
  }
  if (requests <= MAX_REQUESTS_PER_SELECTOR) return cases;
  throw new InputError(
    `at most ${MAX_REQUESTS_PER_SELECTOR} requests a selector; lower --episodes`,
  );
}
