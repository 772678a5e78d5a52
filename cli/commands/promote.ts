import { Command, Option } from 'commander';
import { InputError } from '../../lib/input-error';
import { integerBetween, jsonOption, seedOption, traceOption } from '../options';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';

/** Apart from 1, so that a script can tell a loss from an error. */
const LOST_EXIT_CODE = 2;

interface PromoteOptions {
  readonly scenario?: string;
  readonly trace?: string;
  readonly episodes: number;
  readonly seed: number;
  readonly against?: string;
  readonly runs?: string;
  readonly json?: boolean;
}

export function promoteCommand(): Command {
  return new Command('promote')
    .description('put a model in service only if it beats the one that is; `swap --back` undoes it')
    .argument('<name-or-file>', 'an .onnx file on this machine, or a policy by name')
    .option('--scenario <name-or-file>', 'compare them in the simulator, on this')
    .addOption(traceOption())
    .option('--episodes <n>', 'simulated workloads for each', integerBetween(1, 10_000), 100)
    .addOption(seedOption())
    .option('--against <file>', "a copy of the file that the agent's WHISKRANK_POLICY names")
    .addOption(
      new Option(
        '--runs <dir>',
        'go by the real runs that `whiskrank compare` left there',
      ).conflicts(['scenario', 'trace', 'episodes', 'seed', 'against']),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(promote);
}

async function promote(nameOrPath: string, options: PromoteOptions): Promise<void> {
  const { SwapOrders } = await import('../../adapters/redis/swap-orders.js');
  const { objectionTo } = await import('../../evaluation/gate.js');
  const { entrantOf, isSamePolicy, realContest, simulatedContest } =
    await import('../../operations/rollout/gate-contest.js');
  const { printComparison } = await import('../print-comparison.js');
  const { comparisonJson } = await import('../../evaluation/comparison.js');
  const { orderOf } = await import('../../operations/rollout/swap-policy.js');
  const { withRedis } = await import('../../adapters/redis/with-redis.js');
  const { scenario, runs } = options;
  if (!scenario && !runs) throw new InputError('say what to compare on: --scenario or --runs');
  const candidate = await resolvePolicy(nameOrPath);
  const inService = await withRedis(async (redis, keys) => {
    const orders = new SwapOrders(redis, keys);
    const agent = await orders.activeAgent();
    return { agent, order: await orders.inService(agent) };
  });
  const incumbent = entrantOf(inService.agent);
  if (isSamePolicy(candidate, incumbent))
    throw new InputError(`${candidate.name} is in service already`);
  // Now, so that what is promoted is what was compared, even if training replaces the file.
  const order = await orderOf(candidate, inService.agent);

  const contest = await (runs
    ? realContest(candidate, inService, runs)
    : simulatedContest(candidate, inService, { ...options, scenario: scenario! }));
  const objection =
    objectionTo(contest.comparison, contest.run.episodes, contest.extraFailures) ?? null;
  if (objection === null) {
    await withRedis(async (redis, keys) => {
      const orders = new SwapOrders(redis, keys);
      const agent = await orders.activeAgent();
      if (isSamePolicy(entrantOf(agent), incumbent)) return orders.replace(agent, order);
      throw new InputError(`${agent.policy} has gone into service meanwhile; nothing was promoted`);
    });
  } else process.exitCode = LOST_EXIT_CODE;

  if (options.json) {
    const verdict = { promoted: objection === null, objection };
    console.log(
      JSON.stringify({ ...verdict, ...contest.run, ...comparisonJson(contest.comparison) }),
    );
    return;
  }
  printComparison(contest);
  console.log(
    objection === null
      ? `${candidate.name} won, and is in service. \`whiskrank swap --back\` undoes that.`
      : `${incumbent.name} stays in service. ${candidate.name} has not won: ${objection}.`,
  );
}
