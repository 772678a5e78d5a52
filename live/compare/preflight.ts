import { textOfEntry } from '../../adapters/redis/event-stream';
import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { InputError } from '../../lib/input-error';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { PACKAGE } from '../replay/benchmark-actions';
import type { ClusterClients } from '../replay/replay';

const ACTION = `${PACKAGE}/_probe`;
const ENTRIES_SEARCHED = 1000;
const TIMEOUT_MS = 5000;

/**
 * Checks that the Redis belongs to the testbed. Another cluster's, perhaps production's, must not
 * get the testbed's swaps.
 */
export async function checkSameCluster(
  { api }: ClusterClients,
  redis: Redis,
  keys: RedisKeys,
): Promise<void> {
  await api.putPackage(PACKAGE);
  const limits = { memoryMb: 128, timeoutMs: 60_000, logsMb: 0 };
  await api.putAction(ACTION, { kind: 'nodejs:default', code: 'function main() {}', ...limits });
  const answer = await api.invoke(ACTION, {});
  if (answer.kind !== 'accepted') throw new InputError('the testbed did not accept a trial call');
  const hasSeenIt = async (): Promise<boolean> => {
    const entries = await redis.xrevrange(keys.eventStream, '+', '-', 'COUNT', ENTRIES_SEARCHED);
    return entries.some(([, fields]) => textOfEntry(fields).includes(answer.activationId));
  };
  if (await pollUntil(hasSeenIt, Boolean, TIMEOUT_MS)) return;
  throw new InputError(
    "the testbed's controller does not report to this Redis; it needs the plugin, and the same " +
      'WHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX',
  );
}
