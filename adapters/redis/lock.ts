import { randomUUID } from 'node:crypto';
import { Lease } from './lease';
import { pollUntil } from '../process/pause';
import type { Redis } from './redis';

const LOCK_MS = 15_000;
const RENEWAL_MS = 2000;

/**
 * Takes the lock, and waits long enough for that of a killed holder to expire. Returns a function
 * that releases it, or undefined if another still holds it.
 */
export async function takeLock(
  redis: Redis,
  key: string,
): Promise<(() => Promise<void>) | undefined> {
  const lease = new Lease(redis, key, randomUUID(), LOCK_MS);
  if (!(await pollUntil(() => lease.claim(), Boolean, LOCK_MS + RENEWAL_MS))) return undefined;
  // After an outage of Redis, the next renewal takes it again.
  const timer = setInterval(() => void lease.claim().catch(() => undefined), RENEWAL_MS);
  return () => {
    clearInterval(timer);
    return lease.release().catch(() => undefined);
  };
}
