import { readDrains } from '../../adapters/redis/drains';
import type { Redis } from '../../adapters/redis/redis';
import { readReports } from '../../adapters/redis/reports';
import type { DrainPhase } from '../../core/protocol/controller-messages';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { sum } from '../../lib/statistics';

export interface ListedDrain {
  readonly id: number;
  readonly phase: DrainPhase;
  /** Null unless every live controller reports on it. */
  readonly callsInFlight: number | null;
}

export async function listDrains(redis: Redis, keys: RedisKeys): Promise<ListedDrain[]> {
  const live = (await readReports(redis, keys)).controllers.filter(({ isLive }) => isLive);
  return (await readDrains(redis, keys))
    .map(({ id, phase }) => {
      const reports = live.flatMap(({ drains = [] }) => drains.filter((one) => one.id === id));
      const calls = sum(reports.map(({ callsInFlight }) => callsInFlight));
      const isKnown = live.length > 0 && reports.length === live.length;
      return { id, phase, callsInFlight: isKnown ? calls : null };
    })
    .sort((a, b) => a.id - b.id);
}
