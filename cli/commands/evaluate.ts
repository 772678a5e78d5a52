import { Command, InvalidArgumentError } from 'commander';
import { KEEPER_NAMES } from '../../core/registry/keepers';
import type { EvaluationRequest } from '../../evaluation/evaluate-policies';
import { InputError } from '../../lib/input-error';
import { SELECTOR_NAMES } from '../../selection/core/selectors/registry';
import type { SelectionScenario } from '../../selection/simulation/selection-scenario';
import {
  integerBetween,
  jsonOption,
  namesOption,
  policiesOption,
  scenariosOption,
  seedOption,
  setOption,
  traceOption,
} from '../options';

const MAX_EPISODES = 100_000;
const DEFAULT_SELECTION_EPISODES = 10;
const PLACEMENT_FLAGS = {
  policy: '--policy',
  containers: '--containers',
  trace: '--trace',
  exclude: '--exclude',
  fairness: '--fairness',
  callsOut: '--calls-out',
  set: '--set',
  sweep: '--sweep',
  matchMemory: '--match-memory',
};

interface EvaluateOptions extends Omit<EvaluationRequest, 'scenarios' | 'sweep'> {
  readonly scenario: string[];
  readonly policy?: string[];
  readonly set?: string[];
  readonly sweep?: string;
  readonly selector: string[];
  readonly fairness?: boolean;
  readonly json?: boolean;
}

/** Whether the user gave the option, and so did not leave it to its default. */
type IsGiven = (option: string) => boolean;

export function evaluateCommand(): Command {
  return new Command('evaluate')
    .description('compare policies on a simulated cluster')
    .addOption(scenariosOption())
    .addOption(setOption())
    .option('--sweep <path=a,b>', 'compare once for each value of a field', onlyOnce)
    .addOption(traceOption())
    .option(
      '--exclude <file>',
      'leave out the windows that this trace, say the training one, has too',
    )
    .addOption(
      policiesOption(
        "policy names, .onnx files, modules, or OpenWhisk's own stock, fpc and fpc-tuned " +
          "(default: the scenario's, or all that aim at completion time)",
      ),
    )
    .addOption(
      namesOption(
        'containers',
        `who keeps the containers: ${KEEPER_NAMES.join(', ')} or a module (default: stock)`,
      ),
    )
    .addOption(
      namesOption('selector', 'model selectors, for the mulambda scenarios', SELECTOR_NAMES),
    )
    .option(
      '--episodes <n>',
      "workloads for each policy (default: the scenario's, or 100)",
      integerBetween(1, MAX_EPISODES),
    )
    .addOption(seedOption())
    .option(
      '--reference <name>',
      'the policy to compare with (default: stock, hashing or the first)',
    )
    .option('--fairness', "also print each function's mean as a percentage of the reference's")
    .option(
      '--match-memory',
      "find the memory with which each policy matches stock's added delay (default: with --report, if the scenario has a warm-up)",
    )
    .option('--no-match-memory', 'skip that search')
    .option('--report <file>', 'write one self-contained HTML page with charts')
    .option('--calls-out <file>', 'write a CSV row for each call')
    .addOption(jsonOption())
    .action(evaluate);
}

function onlyOnce(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Sweep one field at a time.');
  return text;
}

async function evaluate(options: EvaluateOptions, command: Command): Promise<void> {
  const { loadSelectionScenario } =
    await import('../../selection/simulation/load-selection-scenario.js');
  const { builtInScenarioNames } = await import('../../workloads/load-scenario.js');
  const isGiven: IsGiven = (name) => command.getOptionValueSource(name) === 'cli';
  const builtIn = await builtInScenarioNames();
  for (const name of options.scenario.filter((name) => !builtIn.includes(name))) {
    const selection = await loadSelectionScenario(name);
    if (!selection) continue;
    if (options.scenario.length === 1) return runSelectors(selection, options, isGiven);
    throw new InputError(`${name} compares model selectors, so it must be the only --scenario`);
  }
  return runPolicies(options, isGiven);
}

async function runPolicies(options: EvaluateOptions, isGiven: IsGiven): Promise<void> {
  const { comparisonJson } = await import('../../evaluation/comparison.js');
  const { evaluatePolicies } = await import('../../evaluation/evaluate-policies.js');
  const { parseSweep } = await import('../../evaluation/runs.js');
  if (isGiven('selector')) {
    throw new InputError('--selector needs a scenario with models, such as --scenario mulambda');
  }
  if (options.exclude !== undefined && options.trace === undefined) {
    throw new InputError('--exclude needs --trace');
  }
  const sweep = options.sweep === undefined ? undefined : parseSweep(options.sweep);
  const { outcomes, written } = await evaluatePolicies({
    ...options,
    scenarios: options.scenario,
    overrides: options.set,
    sweep,
    policies: options.policy,
  });
  if (options.json) {
    const runs = outcomes.map(({ run, comparison }) => ({ ...run, ...comparisonJson(comparison) }));
    const isSingle = outcomes[0]!.run.label === undefined;
    console.log(JSON.stringify({ ...(isSingle ? runs[0] : { sweep, runs }), ...written }));
    return;
  }
  const { printRuns } = await import('../print/comparison.js');
  printRuns(outcomes, options);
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
  const { episodes = DEFAULT_SELECTION_EPISODES } = options;
  const evaluation = await evaluateSelectors(scenario, {
    ...options,
    scenario: options.scenario[0]!,
    episodes,
  });
  if (options.json) return console.log(JSON.stringify(evaluation));
  printSelection(evaluation);
  if (evaluation.report) console.log(`Report: ${evaluation.report}`);
}
