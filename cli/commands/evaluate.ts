import { Command } from 'commander';
import { InputError } from '../../lib/input-error';
import type { PolicyDefinition } from '../../core/policies/policy';
import { SELECTOR_NAMES } from '../../selection/core/selectors/definitions';
import { distinctEpisodes } from '../../workloads/workload';
import { printNotices } from '../../adapters/process/notices';
import type { SimulationChoice } from '../../evaluation/open-simulation';
import {
  integerBetween,
  jsonOption,
  namesOption,
  policiesOption,
  scenarioOption,
  seedOption,
  traceOption,
} from '../options';
import { reserveOutputs } from '../../adapters/files/output-paths';
import { withProgress } from '../../adapters/process/progress';
import {
  isBuiltIn,
  modelPathOf,
  POLICY_NAMES,
  resolvePolicy,
} from '../../adapters/policies/resolve-policy';

const MAX_EPISODES = 100_000;
/** Each call's time is kept, for the percentiles. */
const MAX_CALLS_PER_POLICY = 50_000_000;

interface EvaluateOptions extends SimulationChoice {
  readonly policy: string[];
  readonly selector: string[];
  readonly episodes: number;
  readonly reference?: string;
  readonly fairness?: boolean;
  readonly report?: string;
  readonly callsOut?: string;
  readonly json?: boolean;
}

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

async function evaluate(given: EvaluateOptions, command: Command): Promise<void> {
  const isGiven = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
  const selection = await import('../../selection/simulation/load-selection-scenario.js');
  const names = await (await import('../../workloads/load-scenario.js')).builtInScenarioNames();
  const aboutModels =
    !names.includes(given.scenario) && (await selection.loadSelectionScenario(given.scenario));
  if (aboutModels) {
    const { evaluateSelectors } = await import('../../selection/evaluate-selectors.js');
    return evaluateSelectors(aboutModels, given, isGiven);
  }
  const options = await withScenarioDefaults(given, isGiven);
  if (isGiven('selector')) {
    throw new InputError('--selector needs a scenario with models, such as --scenario mulambda');
  }
  return evaluatePolicies(options);
}

async function evaluatePolicies(options: EvaluateOptions): Promise<void> {
  const { chooseReference, comparePolicies, comparisonJson } =
    await import('../../evaluation/comparison.js');
  const { checkReplay } = await import('../../evaluation/replay-check.js');
  const { openOutputs } = await import('../../evaluation/outputs.js');
  const { openSimulation } = await import('../../evaluation/open-simulation.js');
  const { seed, exclude, trace } = options;
  if (exclude !== undefined && trace === undefined) throw new InputError('--exclude needs --trace');
  const { report, callsOut } = options;
  if (report ?? callsOut) reserveOutputs(await inputsOf(options), [report, callsOut]);
  const resolved = await Promise.all(options.policy.map(resolvePolicy));
  const policies = [...new Map(resolved.map((policy) => [policy.name, policy])).values()];
  const names = policies.map(({ name }) => name);
  const reference = chooseReference(names, options.reference);
  const { scenario, source, environment } = await openSimulation(options);
  printNotices(source);
  const episodes = distinctEpisodes(source, options.episodes);
  if (episodes * scenario.tenants * scenario.traffic.calls.max > MAX_CALLS_PER_POLICY) {
    throw new InputError(`at most ${MAX_CALLS_PER_POLICY} calls a policy; lower --episodes`);
  }
  const outputs = await openOutputs(options, modelPaths(policies));

  const progress = { label: 'simulating', steps: episodes * policies.length, logged: false };
  const compared = await withProgress(progress, (step) =>
    comparePolicies(environment, { policies, episodes, reference }, (result) => {
      outputs.record(result);
      step();
    }),
  );
  const replay = await checkReplay(environment, source, { episodes, seed });
  const comparison = { ...compared, replay };

  const { description: arrivals, synthetic, notices = [] } = source;
  const { published } = scenario.evaluation ?? {};
  const run = {
    simulated: true,
    scenario: scenario.name,
    arrivals,
    synthetic,
    episodes,
    seed,
    published,
  };
  const written = await outputs.finish({ run, notices, comparison });
  if (options.json) {
    console.log(JSON.stringify({ ...run, ...comparisonJson(comparison), ...written }));
    return;
  }
  const { printComparison } = await import('../print-comparison.js');
  printComparison({ run, comparison }, options);
  if (written.callsOut) console.log(`Calls: ${written.callsOut}`);
  if (written.report) console.log(`Report: ${written.report}`);
}

async function inputsOf(options: EvaluateOptions): Promise<string[]> {
  const { trainingLogOf } = await import('../../evaluation/report/learning-curve.js');
  const { workloadInputs } = await import('../../workloads/workload-inputs.js');
  const ofPolicies = options.policy.flatMap((name) => {
    const model = modelPathOf(name);
    if (model) return [model, trainingLogOf(model)];
    return isBuiltIn(name) ? [] : [name];
  });
  return [...(await workloadInputs(options)), ...ofPolicies];
}

async function withScenarioDefaults(
  options: EvaluateOptions,
  isGiven: (name: string) => boolean,
): Promise<EvaluateOptions> {
  const { loadScenario } = await import('../../workloads/load-scenario.js');
  const { policies, episodes } = (await loadScenario(options.scenario)).evaluation ?? {};
  // A scenario is data, so it cannot name a policy module to run.
  const unknown = policies?.find((name) => !isBuiltIn(name));
  if (unknown !== undefined) {
    throw new InputError(`${options.scenario}: evaluation.policies: "${unknown}" is not built in`);
  }
  return {
    ...options,
    ...(policies && !isGiven('policy') && { policy: policies }),
    ...(episodes && !isGiven('episodes') && { episodes }),
  };
}

function modelPaths(policies: readonly PolicyDefinition[]): Map<string, string> {
  const networks = policies.filter(({ model }) => model);
  return new Map(networks.map(({ name }) => [name, modelPathOf(name)!]));
}
