import { Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../core/input-error';
import type { SimulationChoice } from '../open-simulation';
import { integerBetween, jsonOption, scenarioOption, seedOption, traceOption } from '../options';
import { withProgress } from '../progress';
import { POLICY_NAMES, resolvePolicy } from '../resolve-policy';

const MAX_EPISODES = 100_000;
/** Each call's time is kept, for the percentiles. */
const MAX_CALLS_PER_POLICY = 50_000_000;
const MAX_FAIRNESS_ROWS = 20;

interface EvaluateOptions extends SimulationChoice {
  readonly policy: string[];
  readonly episodes: number;
  readonly reference?: string;
  readonly fairness?: boolean;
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
    .option('--policy <a,b>', 'policy names or .onnx files', parsePolicyList, POLICY_NAMES)
    .option('--episodes <n>', 'workloads for each policy', integerBetween(1, MAX_EPISODES), 100)
    .addOption(seedOption())
    .option('--reference <name>', 'the policy to compare with (default: hashing, or the first)')
    .option('--fairness', "also print each function's mean as a percentage of the reference's")
    .addOption(jsonOption())
    .action(evaluate);
}

/** The option can also be repeated. */
function parsePolicyList(text: string, earlier: string[]): string[] {
  const names = text
    .split(',')
    .map((name) => name.trim())
    .filter((name) => name !== '');
  if (names.length === 0) throw new InvalidArgumentError('Name at least one policy.');
  return [...(earlier === POLICY_NAMES ? [] : earlier), ...names];
}

async function evaluate(options: EvaluateOptions): Promise<void> {
  const { comparePolicies } = await import('../../evaluation/comparison.js');
  const { comparisonTable, fairnessCaption, fairnessTable } =
    await import('../../evaluation/tables.js');
  const { terminalTable } = await import('../../evaluation/terminal-table.js');
  const { openSimulation } = await import('../open-simulation.js');
  const { episodes, seed } = options;
  if (options.exclude !== undefined && options.trace === undefined) {
    throw new InputError('--exclude needs --trace');
  }
  const resolved = await Promise.all(options.policy.map(resolvePolicy));
  const definitions = [...new Map(resolved.map((policy) => [policy.name, policy])).values()];
  const { scenario, source, environment } = await openSimulation(options, 'evaluation');
  if (episodes * scenario.traffic.calls.max > MAX_CALLS_PER_POLICY) {
    throw new InputError(`at most ${MAX_CALLS_PER_POLICY} calls a policy; lower --episodes`);
  }

  const progress = { label: 'simulating', steps: episodes * definitions.length, logged: false };
  const comparison = await withProgress(progress, (step) =>
    comparePolicies(
      environment,
      { policies: definitions, episodes, reference: options.reference },
      step,
    ),
  );

  if (options.json) {
    const { description: arrivals, synthetic } = source;
    const run = { simulated: true, scenario: scenario.name, arrivals, synthetic, episodes, seed };
    console.log(JSON.stringify({ ...run, ...comparison }));
    return;
  }
  console.log(`Simulated completion times in scenario "${scenario.name}"`);
  console.log(`Arrivals: ${source.description}`);
  console.log(
    `Episodes: ${episodes}, with ${comparison.policies[0]!.calls} calls in all; seed ${seed}`,
  );
  console.log(terminalTable(comparisonTable(comparison)));
  console.log(comparison.intervalNote);
  if (options.fairness) {
    console.log(fairnessCaption(comparison, MAX_FAIRNESS_ROWS));
    console.log(terminalTable(fairnessTable(comparison, MAX_FAIRNESS_ROWS)));
  }
}
