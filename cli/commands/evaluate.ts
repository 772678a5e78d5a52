import { Command } from 'commander';
import { POLICY_NAMES } from '../../core/registry/policies';
import type { EvaluationRequest } from '../../evaluation/evaluate-policies';
import { InputError } from '../../lib/input-error';
import { SELECTOR_NAMES } from '../../selection/core/selectors/registry';
import type { SelectionScenario } from '../../selection/simulation/selection-scenario';
import {
  integerBetween,
  jsonOption,
  namesOption,
  policiesOption,
  scenarioOption,
  seedOption,
  traceOption,
} from '../options';

const MAX_EPISODES = 100_000;
const DEFAULT_SELECTION_EPISODES = 10;
const PLACEMENT_FLAGS = {
  policy: '--policy',
  trace: '--trace',
  exclude: '--exclude',
  fairness: '--fairness',
  callsOut: '--calls-out',
};

interface EvaluateOptions extends EvaluationRequest {
  readonly selector: string[];
  readonly fairness?: boolean;
  readonly json?: boolean;
}

/** Whether the user gave the option, and so did not leave it to its default. */
type IsGiven = (option: string) => boolean;

export function evaluateCommand(): Command {
  return new Command('evaluate')
    .description('compare policies on a simulated cluster')
    .addOption(scenarioOption())
    .addOption(traceOption())
    .option(
      '--exclude <file>',
      'leave out the windows that this trace, say the training one, has too',
    )
    .addOption(policiesOption('policy names, .onnx files or .mjs modules', POLICY_NAMES))
    .addOption(
      namesOption('selector', 'model selectors, for the mulambda scenarios', SELECTOR_NAMES),
    )
    .option('--episodes <n>', 'workloads for each policy', integerBetween(1, MAX_EPISODES), 100)
    .addOption(seedOption())
    .option('--reference <name>', 'the policy to compare with (default: hashing, or the first)')
    .option('--fairness', "also print each function's mean as a percentage of the reference's")
    .option('--report <file>', 'write one self-contained HTML page with charts')
    .option('--calls-out <file>', 'write a CSV row for each call')
    .addOption(jsonOption())
    .action(evaluate);
}

async function evaluate(options: EvaluateOptions, command: Command): Promise<void> {
  const { loadSelectionScenario } =
    await import('../../selection/simulation/load-selection-scenario.js');
  const { builtInScenarioNames } = await import('../../workloads/load-scenario.js');
  const isGiven: IsGiven = (name) => command.getOptionValueSource(name) === 'cli';
  const isBuiltIn = (await builtInScenarioNames()).includes(options.scenario);
  const selection = isBuiltIn ? undefined : await loadSelectionScenario(options.scenario);
  await (selection ? runSelectors(selection, options, isGiven) : runPolicies(options, isGiven));
}

async function runPolicies(options: EvaluateOptions, isGiven: IsGiven): Promise<void> {
  const { comparisonJson } = await import('../../evaluation/comparison.js');
  const { evaluatePolicies, scenarioDefaults } =
    await import('../../evaluation/evaluate-policies.js');
  const { policies, episodes } = await scenarioDefaults(options.scenario);
  if (isGiven('selector')) {
    throw new InputError('--selector needs a scenario with models, such as --scenario mulambda');
  }
  if (options.exclude !== undefined && options.trace === undefined) {
    throw new InputError('--exclude needs --trace');
  }
  const { run, comparison, written } = await evaluatePolicies({
    ...options,
    ...(policies && !isGiven('policy') && { policy: policies }),
    ...(episodes && !isGiven('episodes') && { episodes }),
  });
  if (options.json) {
    console.log(JSON.stringify({ ...run, ...comparisonJson(comparison), ...written }));
    return;
  }
  const { printComparison } = await import('../print/comparison.js');
  printComparison({ run, comparison }, options);
  if (written.callsOut) console.log(`Calls: ${written.callsOut}`);
  if (written.report) console.log(`Report: ${written.report}`);
}

async function runSelectors(
  scenario: SelectionScenario,
  options: EvaluateOptions,
  isGiven: IsGiven,
): Promise<void> {
  const { evaluateSelectors } = await import('../../selection/evaluate-selectors.js');
  const { printSelection } = await import('../print/selection.js');
  for (const [option, flag] of Object.entries(PLACEMENT_FLAGS)) {
    if (!isGiven(option)) continue;
    throw new InputError(`${flag} does not apply: ${scenario.name} compares each --selector`);
  }
  const episodes = isGiven('episodes') ? options.episodes : DEFAULT_SELECTION_EPISODES;
  const evaluation = await evaluateSelectors(scenario, { ...options, episodes });
  if (options.json) return console.log(JSON.stringify(evaluation));
  printSelection(evaluation);
  if (evaluation.report) console.log(`Report: ${evaluation.report}`);
}
