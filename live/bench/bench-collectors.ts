import type { Redis } from '../../adapters/redis/redis';
import { PROTOCOL_VERSION } from '../../core/protocol/controller-messages';
import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import { Random } from '../../lib/random';
import { pace } from './pace';
import { writeTogether } from './write-together';

const CORES = 8;
const INTERVAL_MS = 1000;

/** Plays a collector for each invoker, their samples spread over the second, until it is stopped. */
export function playCollectors(redis: Redis, channel: string, invokers: number): () => void {
  const random = new Random('bench', 'samples');
  const samples = Array.from({ length: invokers }, (_, invoker) => {
    const metrics = Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, random.index(99)]));
    const busyMs = random.index(CORES * INTERVAL_MS);
    return JSON.stringify({
      v: PROTOCOL_VERSION,
      type: 'sample',
      invoker,
      intervalMs: INTERVAL_MS,
      cores: CORES,
      memoryTotalBytes: 2 ** 34,
      metrics: { ...metrics, cpu_user: busyMs, cpu_idle: CORES * INTERVAL_MS - busyMs },
      cpuPressure: null,
      missing: [],
    });
  });
  return pace(INTERVAL_MS / invokers, (index) => {
    writeTogether(redis);
    redis.publish(channel, samples[index % invokers]!).catch(() => undefined);
  });
}
