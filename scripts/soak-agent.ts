import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createLogger } from '../adapters/process/logger';
import { readReports } from '../adapters/redis/reports';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../core/protocol/redis-keys';
import { DEFAULT_POLICY } from '../core/registry/policies';
import { mean, sum } from '../lib/statistics';
import { BYTES_PER_MB } from '../lib/units';
import { withBenchSession } from '../live/bench/bench-session';
import { LOG_MAX_MB, withLocalStack } from '../live/bench/local-stack';
import { closedLoop } from '../live/bench/phases';
import { CONCURRENT_CALLS } from '../live/bench/round-trip';

/** Saturates the built agent with calls of very many functions, and checks what it then holds. */
const CLUSTER = {
  invokers: 10,
  functions: 100_000,
  // Long, so that calls are still decided on a busy machine.
  answerWithinMs: 5000,
};
const STEPS = 10;
const DECISIONS_PER_STEP = 200_000;
const STEP_TIMEOUT_MS = 1_800_000;
/** Redis trims the stream, and the agent its log, a whole block or file at a time. */
const LIMITS = { agentMb: 500, redisMb: 64, streamEvents: 101_000, logMb: 1.1 * LOG_MAX_MB };
/**
 * The most that the mean memory may grow from the first half of the run to the second, which is
 * some 30 bytes a decision. Single readings vary by more than that.
 */
const MAX_GROWTH_MB = 30;

const megabytes = (bytes: number): number => Math.round(bytes / BYTES_PER_MB);

void withLocalStack(
  ['dist/cli/main.js', 'agent'],
  DEFAULT_POLICY,
  ({ address, broker, logFolder }) => {
    const keys = redisKeys(DEFAULT_REDIS_PREFIX);
    const session = { ...CLUSTER, address, broker, keys, logger: createLogger('soak', 'error') };
    return withBenchSession(session, async (ask, redis) => {
      const readingsMb: number[] = [];
      for (let step = 1; step <= STEPS; step++) {
        const { failed } = await closedLoop(ask, CONCURRENT_CALLS, (answered, elapsedMs) => {
          if (elapsedMs > STEP_TIMEOUT_MS) throw new Error('the agent has stopped answering');
          return answered >= DECISIONS_PER_STEP;
        });
        const { agents } = await readReports(redis, keys);
        const logs = readdirSync(logFolder).map((name) => join(logFolder, name));
        const figures = {
          decisions: step * DECISIONS_PER_STEP,
          failed,
          agentMb: megabytes(agents[0]!.memoryBytes),
          redisMb: megabytes(Number(/used_memory:(\d+)/.exec(await redis.info('memory'))![1])),
          streamEvents: await redis.xlen(keys.eventStream),
          logMb: megabytes(
            sum(logs.map((path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0)),
          ),
        };
        console.log(JSON.stringify(figures));
        for (const name of ['agentMb', 'redisMb', 'streamEvents', 'logMb'] as const) {
          assert(figures[name] < LIMITS[name], `${name} has passed ${LIMITS[name]}`);
        }
        readingsMb.push(figures.agentMb);
      }
      const growthMb = mean(readingsMb.slice(STEPS / 2)) - mean(readingsMb.slice(0, STEPS / 2));
      assert(growthMb < MAX_GROWTH_MB, `the agent's memory has grown by ${growthMb} MB`);
    });
  },
);
