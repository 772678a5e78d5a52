import type { Logger } from '../../adapters/process/logger';
import { pollUntil } from '../../adapters/process/pause';
import { connectRedis, type Redis, type RedisAddress } from '../../adapters/redis/redis';
import { InputError } from '../../lib/input-error';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { appendEvent } from './append-event';
import type { BenchBroker } from './bench-broker';
import { BENCH_ID, type BenchCluster } from './bench-cluster';
import { playCollectors } from './bench-collectors';
import { BenchController } from './bench-controller';
import { BenchInvokers } from './bench-invokers';
import type { Ask } from './phases';

const START_TIMEOUT_MS = 30_000;
const ENTRIES_INSPECTED = 100;

export interface BenchSessionOptions extends BenchCluster {
  readonly address: RedisAddress;
  readonly keys: RedisKeys;
  readonly logger: Logger;
  /** The one that the agent follows. Without it, no timing record is sent. */
  readonly broker?: BenchBroker;
}

/** Runs `work` once an agent answers a made-up cluster, which is taken down afterwards. */
export async function withBenchSession<Result>(
  options: BenchSessionOptions,
  work: (ask: Ask, redis: Redis, invokers: BenchInvokers) => Promise<Result>,
): Promise<Result> {
  const { address, keys, logger, broker } = options;
  const writer = connectRedis(address, logger);
  const collectors = connectRedis(address, logger);
  // The reports share the controller's connection, so that none overtakes its call's placement.
  const invokers = new BenchInvokers(options.invokers, {
    report: (text) => appendEvent(writer, keys.eventStream, text),
    record: broker && ((text) => broker.produce(text)),
  });
  const controller = new BenchController(writer, options, keys, options, invokers);
  const ask: Ask = (onOutcome) => controller.ask(onOutcome);
  let stopCollectors: (() => void) | undefined;
  let stopInvokers: (() => void) | undefined;
  try {
    if (!(await pollUntil(() => writer.status === 'ready', Boolean, START_TIMEOUT_MS))) {
      throw new InputError(`cannot reach Redis (${writer.outageReason})`);
    }
    await refuseLiveStream(writer, keys);
    stopCollectors = playCollectors(collectors, keys.sampleChannel, options.invokers);
    controller.sendSnapshot('up');
    stopInvokers = invokers.connect();
    const isAnswered = async (): Promise<boolean> => (await new Promise(ask)) !== undefined;
    if (!(await pollUntil(isAnswered, Boolean, START_TIMEOUT_MS))) {
      throw new InputError('no agent answers through this Redis');
    }
    return await work(ask, writer, invokers);
  } finally {
    if (stopCollectors) {
      stopCollectors();
      stopInvokers?.();
      controller.sendSnapshot('down');
      // Once the PING is answered, Redis has also taken the snapshot. If Redis is gone, nothing
      // more can be done.
      await writer.ping().catch(() => undefined);
    }
    controller.close();
    writer.disconnect();
    collectors.disconnect();
  }
}

/**
 * Refuses a Redis that real controllers use, since the agent would mix the made-up invokers with
 * the real ones.
 */
async function refuseLiveStream(redis: Redis, keys: RedisKeys): Promise<void> {
  const entries = await redis.xrevrange(keys.eventStream, '+', '-', 'COUNT', ENTRIES_INSPECTED);
  if (entries.every(([, fields]) => fields.join().includes(BENCH_ID))) return;
  throw new InputError(
    `a real controller writes to ${keys.eventStream}; ` +
      'start a second agent with its own WHISKRANK_REDIS_PREFIX, and pass that as --prefix',
  );
}
