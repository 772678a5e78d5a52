import { Command, Option } from 'commander';
import { DEFAULT_REDIS_PREFIX } from '../../core/protocol/redis-keys';
import { DEFAULT_POLICY } from '../../core/registry/policies';
import type { BenchRequest } from '../../live/bench/run-bench';
import { integerBetween, jsonOption } from '../options';

interface BenchOptions extends BenchRequest {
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
  const { runBench } = await import('../../live/bench/run-bench.js');
  const result = await runBench(options, [...process.execArgv, process.argv[1]!, 'agent']);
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
  console.log(`In all: ${result.poolReports} pool reports, ${result.timingRecords} timing records`);
}
