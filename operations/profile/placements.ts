import { setTimeout as sleep } from 'node:timers/promises';
import { textOfEntry } from '../../adapters/redis/event-stream';
import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { InputError } from '../../lib/input-error';
import { controllerMessageSchema } from '../../core/protocol/controller-messages';
import { hostSampleSchema } from '../../core/protocol/host-sample';
import type { MachineFacts } from '../../core/protocol/machine-facts';
import { parseJson } from '../../lib/parse-json';
import type { RedisKeys } from '../../core/protocol/redis-keys';

/** Three samples at the collectors' default interval. */
const LISTEN_MS = 3000;
const ENTRIES_SEARCHED = 10_000;
const PLACED_TIMEOUT_MS = 5000;

/** What each invoker's collector declares, by id. The connection is subscribed meanwhile. */
export async function listenForMachines(
  redis: Redis,
  keys: RedisKeys,
): Promise<Map<number, MachineFacts>> {
  const machines = new Map<number, MachineFacts>();
  redis.on('message', (_: string, text: string) => {
    const sample = parseJson(hostSampleSchema, text);
    if (sample) machines.set(sample.invoker, sample.machine ?? {});
  });
  await redis.subscribe(keys.sampleChannel);
  await sleep(LISTEN_MS);
  await redis.unsubscribe(keys.sampleChannel);
  if (machines.size > 0) return machines;
  throw new InputError('no collector reports to this Redis; `whiskrank doctor` may say why');
}

/**
 * Finds the invoker of a call that has just been accepted, in the event stream. An activation's
 * record does not say where it ran.
 */
export async function invokerOf(redis: Redis, keys: RedisKeys, callId: string): Promise<number> {
  const search = async (): Promise<number | undefined> => {
    const entries = await redis.xrevrange(keys.eventStream, '+', '-', 'COUNT', ENTRIES_SEARCHED);
    for (const [, fields] of entries) {
      const text = textOfEntry(fields);
      const event = text.includes(callId) ? parseJson(controllerMessageSchema, text) : undefined;
      if (event?.type === 'placed' && event.callId === callId) return event.invoker;
    }
  };
  const invoker = await pollUntil(search, (id) => id !== undefined, PLACED_TIMEOUT_MS);
  if (invoker !== undefined) return invoker;
  throw new InputError('the controller does not report to this Redis; it needs the plugin');
}
