import { STREAM_FIELD } from '../../core/protocol/redis-keys';
import type { Redis } from './redis';

export const STREAM_START_ID = '0-0';
export const ENTRIES_PER_READ = 256;
/** Well under the connection's watchdog, which would take a longer silence for an outage. */
export const BLOCK_MS = 500;

export interface StreamEntry {
  readonly id: string;
  /** When Redis took it: by its id, or on the steady clock if it comes from a `SteadyStream`. */
  readonly atMs: number;
  readonly text: string;
}

function timeOfStreamId(id: string): number {
  return parseInt(id, 10);
}

export function textOfEntry(fields: readonly string[]): string {
  return fields[fields.indexOf(STREAM_FIELD) + 1] ?? '';
}

/** The entries after `afterId`. With `wait`, it occupies the connection until there is one. */
export async function readStream(
  redis: Redis,
  stream: string,
  afterId: string,
  { wait }: { wait: boolean },
): Promise<StreamEntry[]> {
  const reply = await (wait
    ? redis.xread('COUNT', ENTRIES_PER_READ, 'BLOCK', BLOCK_MS, 'STREAMS', stream, afterId)
    : redis.xread('COUNT', ENTRIES_PER_READ, 'STREAMS', stream, afterId));
  return (reply?.[0]?.[1] ?? []).map(([id, fields]) => ({
    id,
    atMs: timeOfStreamId(id),
    text: textOfEntry(fields),
  }));
}
