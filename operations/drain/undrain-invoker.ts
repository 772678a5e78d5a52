import { changeDrain, readDrains } from '../../adapters/redis/drains';
import type { Redis } from '../../adapters/redis/redis';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { InputError } from '../../lib/input-error';
import { DrainWatch, silenceOf, type Sighting } from './drain-watch';

/** Kafka's brokers take a moment to hand the calls over. */
const REJOIN_MS = 2000;

export interface UndrainOptions {
  /** The time over which its calls come back. */
  readonly overMs: number;
  /** The longest wait for it to be ready. */
  readonly timeoutMs: number;
  /** For this long after an invoker stops, Kafka keeps its calls for it. */
  readonly kafkaSessionMs: number;
  /** Drop the order at once, whatever state the invoker and the controllers are in. */
  readonly now: boolean;
  readonly tell: (progress: string) => void;
}

/** Brings an invoker back once it can run calls. Says what became of it. */
export async function undrainInvoker(
  redis: Redis,
  keys: RedisKeys,
  id: number,
  { overMs, timeoutMs, kafkaSessionMs, now, tell }: UndrainOptions,
): Promise<'returning' | 'in-service'> {
  const order = (await readDrains(redis, keys)).find((drain) => drain.id === id);
  if (!order) return 'in-service';
  // One that is only leaving has lost no container, and needs no easing in.
  if (now || order.phase === 'leaving') {
    await changeDrain(redis, keys, id, () => undefined);
    return 'in-service';
  }
  if (order.phase === 'returning') return 'returning';

  // A restart just before now may have been too quick for any controller to notice.
  const rejoinsByMs = performance.now() + kafkaSessionMs + REJOIN_MS;
  const watch = await DrainWatch.open(redis, keys, id);
  let sighting = await watch.until(() => true, 0);
  if (problemOf(sighting)) {
    tell(`Waiting for invoker ${id}: ${problemOf(sighting)}.`);
    sighting = await watch.until((next) => !problemOf(next), timeoutMs);
  }
  const leftMs = rejoinsByMs - performance.now();
  if (leftMs > 0 && !problemOf(sighting)) {
    tell(`Waiting ${Math.ceil(leftMs / 1000)} s, in case invoker ${id} has only just restarted.`);
    sighting = await watch.until((next) => !problemOf(next), timeoutMs, leftMs);
  }
  const problem = problemOf(sighting);
  if (problem) {
    throw new InputError(`invoker ${id} stays drained: ${problem}; --now undrains it all the same`);
  }
  await changeDrain(redis, keys, id, (_, nowMs) => {
    return { id, phase: 'returning', sinceMs: nowMs, untilMs: nowMs + overMs };
  });
  return 'returning';
}

function problemOf(sighting: Sighting): string | undefined {
  const unready = sighting.reports.find(({ isReady }) => !isReady);
  if (!unready) return silenceOf(sighting);
  return unready.status === 'up'
    ? 'its pings have stopped, or did so lately that Kafka may not give it calls yet'
    : `it is ${unready.status ?? 'unknown to a controller'}`;
}
