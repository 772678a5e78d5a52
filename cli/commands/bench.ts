import { Command, Option } from 'commander';
import { InputError, parseInput } from '../../lib/input-error';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../core/protocol/redis-keys';
import type { RoundTripResult } from '../../live/bench/round-trip';
import { integerBetween, jsonOption } from '../options';
import { DEFAULT_POLICY, resolvePolicy } from '../../adapters/policies/resolve-policy';

const MIN_FUNCTIONS = 10;

interface BenchOptions {
  readonly invokers: number;
  readonly seconds: number;
  readonly policy: string;
  readonly redisUrl?: string;
  readonly prefix: string;
  readonly json?: boolean;
}

export function benchCommand(): Command {
  return new Command('bench')
    .description('time the round trip from a controller through Redis to the agent and back')
    .option('--invokers <n>', 'the size of the cluster', integerBetween(1, 10_000), 10)
    .option('--seconds <n>', 'the length of each of the two phases', integerBetween(1, 300), 10)
    .addOption(
      new Option('--policy <name-or-file>', "the agent's policy")
        .default(DEFAULT_POLICY)
        .conflicts('redisUrl'),
    )
    .option('--redis-url <url>', 'measure the agent at this Redis, instead of starting both')
    .option('--prefix <name>', "with --redis-url, that agent's key prefix", DEFAULT_REDIS_PREFIX)
    .addOption(jsonOption())
    .action(bench);
}

async function bench(options: BenchOptions): Promise<void> {
  const result = await measure(options);
  if (options.json) return console.log(JSON.stringify(result));
  const ms = (value: number): string => `${value.toFixed(2)} ms`;
  const rate = Math.round(result.decisionsPerSecond);
  console.log(
    `Round trip with ${result.invokers} invokers, at ${result.callsPerSecond} calls a second`,
  );
  console.log(`  median ${ms(result.p50Ms)}, p99 ${ms(result.p99Ms)}, max ${ms(result.maxMs)}`);
  console.log(`  ${result.failed} of ${result.decisions} had no answer in time`);
  console.log(`  a Redis PING at that pace takes ${ms(result.pingP50Ms)}`);
  console.log(`With ${result.concurrentCalls} calls at once: ${rate} decisions a second`);
  console.log(`  ${result.failedAtSaturation} more had no answer in time`);
}

async function measure(options: BenchOptions): Promise<RoundTripResult> {
  const { createLogger } = await import('../../adapters/process/logger.js');
  const { redisUrlSchema } = await import('../../adapters/redis/redis.js');
  const { withLocalStack } = await import('../../live/bench/local-stack.js');
  const { measureRoundTrip } = await import('../../live/bench/round-trip.js');
  const { invokers } = options;
  const cluster = { invokers, functions: Math.max(MIN_FUNCTIONS, invokers) };
  const session = { ...cluster, keys: redisKeys(options.prefix) };
  const phaseMs = 1000 * options.seconds;
  if (options.redisUrl !== undefined) {
    const address = {
      WHISKRANK_REDIS_URL: parseInput(redisUrlSchema, options.redisUrl, '--redis-url', {
        secret: true,
      }),
      WHISKRANK_REDIS_CA_FILE: process.env.WHISKRANK_REDIS_CA_FILE || undefined,
    };
    return measureRoundTrip(
      { ...session, address, logger: createLogger('bench', 'warn') },
      phaseMs,
    );
  }
  if (options.prefix !== DEFAULT_REDIS_PREFIX) throw new InputError('--prefix needs --redis-url');
  // Refuse a bad policy here, where the message reaches the user at once.
  await resolvePolicy(options.policy);
  const agentArguments = [...process.execArgv, process.argv[1]!, 'agent'];
  const logger = createLogger('bench', 'error');
  return withLocalStack(agentArguments, options.policy, ({ address }) =>
    measureRoundTrip({ ...session, address, logger }, phaseMs),
  );
}
