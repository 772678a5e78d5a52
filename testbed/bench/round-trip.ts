import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../adapters/logger';
import { connectRedis, type Redis } from '../../adapters/redis';
import { InputError } from '../../core/input-error';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { percentile } from '../../core/statistics';
import { BENCH_CONTROLLER_ID, BenchController } from './bench-controller';

const START_TIMEOUT_MS = 15_000;
/** Until then the JIT compilers of both processes compete with them for the cores. */
const WARM_UP_MS = 4000;
const SAMPLE_INTERVAL_MS = 1000;
const PINGS = 1000;
const CONCURRENT_CALLS = 32;
const ENTRIES_INSPECTED = 100;

export interface RoundTripOptions {
  readonly redisUrl: string;
  readonly keys: RedisKeys;
  readonly invokers: number;
  /** Of each of the two phases: one call at a time, then many at once. */
  readonly phaseMs: number;
  readonly logger: Logger;
}

export interface RoundTripResult {
  readonly invokers: number;
  readonly decisions: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
  readonly maxMs: number;
  readonly decisionsPerSecond: number;
  readonly concurrentCalls: number;
  readonly unanswered: number;
  readonly pingP50Ms: number;
}

/** Times the path controller, Redis, agent, Redis, controller against a running agent. */
export async function measureRoundTrip(options: RoundTripOptions): Promise<RoundTripResult> {
  const { redisUrl, keys, invokers, phaseMs, logger } = options;
  const writer = connectRedis({ WHISKRANK_REDIS_URL: redisUrl }, logger);
  const controller = new BenchController(
    writer,
    connectRedis({ WHISKRANK_REDIS_URL: redisUrl }, logger),
    keys,
    invokers,
  );
  let sampling: NodeJS.Timeout | undefined;
  try {
    await retryUntil(() => writer.status === 'ready', 'cannot reach Redis');
    await refuseLiveStream(writer, keys);
    await retryUntil(async () => {
      controller.sendSnapshot('up');
      return (await controller.placeCall()) !== undefined;
    }, 'no agent answers through this Redis');
    controller.sendSamples();
    sampling = setInterval(() => controller.sendSamples(), SAMPLE_INTERVAL_MS);

    await runPhase(controller, CONCURRENT_CALLS, WARM_UP_MS);
    const pingP50Ms = percentile(await timePings(writer), 0.5);
    const single = await runPhase(controller, 1, phaseMs);
    const loaded = await runPhase(controller, CONCURRENT_CALLS, phaseMs);
    return {
      invokers,
      decisions: single.timesMs.length,
      p50Ms: percentile(single.timesMs, 0.5),
      p99Ms: percentile(single.timesMs, 0.99),
      maxMs: percentile(single.timesMs, 1),
      decisionsPerSecond: (1000 * loaded.timesMs.length) / loaded.elapsedMs,
      concurrentCalls: CONCURRENT_CALLS,
      unanswered: single.unanswered + loaded.unanswered,
      pingP50Ms,
    };
  } finally {
    if (sampling) {
      clearInterval(sampling);
      controller.sendSnapshot('down');
      // Its reply follows the snapshot's. Without Redis there is nothing more to be done.
      await writer.ping().catch(() => undefined);
    }
    controller.close();
    writer.disconnect();
  }
}

async function retryUntil(holds: () => boolean | Promise<boolean>, failure: string): Promise<void> {
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  while (!(await holds())) {
    if (performance.now() > deadlineMs) throw new InputError(failure);
    await sleep(50);
  }
}

/** The made-up invokers would replace the real ones in that agent's view. */
async function refuseLiveStream(redis: Redis, keys: RedisKeys): Promise<void> {
  const entries = await redis.xrevrange(keys.eventStream, '+', '-', 'COUNT', ENTRIES_INSPECTED);
  if (entries.every(([, fields]) => fields.join().includes(BENCH_CONTROLLER_ID))) return;
  throw new InputError(
    `a real controller writes to ${keys.eventStream}; ` +
      'start a second agent with its own WHISKRANK_REDIS_PREFIX, and pass that as --prefix',
  );
}

async function timePings(redis: Redis): Promise<number[]> {
  const timesMs: number[] = [];
  while (timesMs.length < PINGS) {
    const startedMs = performance.now();
    await redis.ping();
    timesMs.push(performance.now() - startedMs);
  }
  return timesMs;
}

async function runPhase(
  controller: BenchController,
  callers: number,
  durationMs: number,
): Promise<{ timesMs: number[]; unanswered: number; elapsedMs: number }> {
  const startedMs = performance.now();
  const timesMs: number[] = [];
  let unanswered = 0;
  const call = async (): Promise<void> => {
    while (performance.now() - startedMs < durationMs) {
      const timeMs = await controller.placeCall();
      if (timeMs === undefined) unanswered++;
      else timesMs.push(timeMs);
    }
  };
  await Promise.all(Array.from({ length: callers }, call));
  return { timesMs, unanswered, elapsedMs: performance.now() - startedMs };
}
