import { InputError } from '../lib/input-error';
import { resolveSelector } from './core/selectors/definitions';
import { OutputFile } from '../evaluation/output-file';
import { compareSelectors } from './report/compare-selectors';
import { headlineSection, introduction, questionsSection } from './report/sections';
import { answerThesis } from './report/thesis-questions';
import { terminalTable } from '../evaluation/terminal-table';
import { serveModels } from './simulation/serve-models';
import { casesOf, type SelectionCase } from './simulation/cases';
import type { SelectionScenario } from './simulation/selection-scenario';
import { reserveOutputs } from '../adapters/files/output-paths';
import { withProgress } from '../adapters/process/progress';

const DEFAULT_EPISODES = 10;
const DEFAULT_REFERENCE = 'mulambda';
const THESIS_SCENARIO = 'mulambda';
const MAX_CASES = 1000;
/** Each request is kept, for the percentiles. */
const MAX_REQUESTS_PER_SELECTOR = 3_000_000;
const PLACEMENT_FLAGS = {
  policy: '--policy',
  trace: '--trace',
  exclude: '--exclude',
  fairness: '--fairness',
  callsOut: '--calls-out',
};

interface SelectorChoice {
  readonly scenario: string;
  readonly selector: readonly string[];
  readonly episodes: number;
  readonly seed: number;
  readonly reference?: string;
  readonly report?: string;
  readonly json?: boolean;
}

export async function evaluateSelectors(
  scenario: SelectionScenario,
  options: SelectorChoice,
  isGiven: (option: string) => boolean,
): Promise<void> {
  for (const [option, flag] of Object.entries(PLACEMENT_FLAGS)) {
    if (!isGiven(option)) continue;
    throw new InputError(`${flag} does not apply: ${scenario.name} compares each --selector`);
  }
  const { seed } = options;
  const episodes = isGiven('episodes') ? options.episodes : DEFAULT_EPISODES;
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
  const run = { simulated: true, scenario: scenario.name, episodes, seed };
  const report = { ...run, ...comparison, questions };
  if (page) {
    const { selectionPage } = await import('./report/page.js');
    page.write(await selectionPage(report));
    page.close();
  }
  if (options.json) return console.log(JSON.stringify({ ...report, report: page?.path }));
  console.log(introduction(report));
  for (const { title, table, notes } of [...headlineSection(report), ...questionsSection(report)]) {
    console.log([`\n${title}`, ...(table ? [terminalTable(table)] : []), ...notes].join('\n'));
  }
  if (page) console.log(`Report: ${page.path}`);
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
