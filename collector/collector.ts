import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../adapters/process/logger';
import { pause } from '../adapters/process/pause';
import { connectRedis } from '../adapters/redis/redis';
import { InputError, messageOf } from '../lib/input-error';
import type { HostSample } from '../core/protocol/host-sample';
import { redisKeys } from '../core/protocol/redis-keys';
import { machineFactsOf, type CollectorConfig } from './config';
import { Sampler } from './sampler';
import { chooseScope } from './scopes/choose-scope';
import { thisMachine } from './sources/machine';
import { followPerf } from './sources/perf';

export interface CollectorCounts {
  published: number;
  /** Samples that Redis did not take. None is sent again, because a late one is useless. */
  dropped: number;
}

/** Measures one interval, without Redis. */
export async function sampleOnce(config: CollectorConfig): Promise<HostSample> {
  const done = new AbortController();
  const sampler = await startSampler(config, config.WHISKRANK_INVOKER_ID ?? 0, done.signal);
  await sleep(config.WHISKRANK_SAMPLE_INTERVAL_MS);
  return sampler.sample().finally(() => done.abort());
}

/** Publishes a sample each interval until `signal` is aborted. It outlives any Redis outage. */
export async function runCollector(
  config: CollectorConfig,
  logger: Logger,
  signal: AbortSignal,
): Promise<CollectorCounts> {
  const invoker = config.WHISKRANK_INVOKER_ID;
  if (invoker === undefined) {
    throw new InputError('WHISKRANK_INVOKER_ID: set it to the id of the invoker to report for');
  }
  const sampler = await startSampler(config, invoker, signal);
  const channel = redisKeys(config.WHISKRANK_REDIS_PREFIX).sampleChannel;
  const redis = connectRedis(config, logger);
  const scope = { cgroup: config.WHISKRANK_CGROUP, cores: config.WHISKRANK_CORES };
  logger.info({ invoker, ...scope }, 'collector started');

  const counts = { published: 0, dropped: 0 };
  let lastMissing = '';
  let isDropping = false;
  try {
    while (await pause(config.WHISKRANK_SAMPLE_INTERVAL_MS, signal)) {
      const sample = await sampler.sample();
      const { missing } = sample;
      if (missing.join() !== lastMissing) {
        if (missing.length > 0) logger.warn({ missing }, 'some metrics cannot be read');
        else logger.info('every metric can be read');
        lastMissing = missing.join();
      }
      try {
        await redis.publish(channel, JSON.stringify(sample));
        if (isDropping) logger.info(counts, 'publishing again');
        isDropping = false;
        counts.published++;
      } catch (error) {
        if (!isDropping) logger.warn({ reason: messageOf(error) }, 'dropping samples');
        isDropping = true;
        counts.dropped++;
      }
    }
  } finally {
    redis.disconnect();
  }
  logger.info(counts, 'collector stopped');
  return counts;
}

function startSampler(
  config: CollectorConfig,
  invoker: number,
  signal: AbortSignal,
): Promise<Sampler> {
  const scope = chooseScope(config, thisMachine);
  const facts = machineFactsOf(config);
  // Half the interval, so that even the first sample has a whole count.
  const perfMs = Math.round(config.WHISKRANK_SAMPLE_INTERVAL_MS / 2);
  const hardwareCounts =
    config.WHISKRANK_PERF === 'auto'
      ? followPerf(perfMs, config.WHISKRANK_CORES, signal)
      : undefined;
  return Sampler.start({
    invoker,
    machine: thisMachine,
    scope,
    facts,
    hardwareCounts,
    nowMs: () => performance.now(),
  });
}
