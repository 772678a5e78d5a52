import { STREAM_FIELD } from '../../core/protocol/redis-keys';
import type { RedisConnection } from './redis';
import { commandStart, word } from './resp';

export const STREAM_START_ID = '0-0';
export const ENTRIES_PER_READ = 256;
/** Well under the connection's watchdog, which would take a longer silence for an outage. */
export const BLOCK_MS = 500;

const READ = commandStart(['xread', 'COUNT', ENTRIES_PER_READ, 'STREAMS'], 2);
const WAIT = commandStart(['xread', 'COUNT', ENTRIES_PER_READ, 'BLOCK', BLOCK_MS, 'STREAMS'], 2);

type ReadReply = [stream: Buffer, entries: [id: Buffer, fields: Buffer[]][]][] | null;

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
export function readStream(
  redis: RedisConnection,
  stream: string,
  afterId: string,
  { wait }: { wait: boolean },
): Promise<StreamEntry[]> {
  return new Promise((resolve, reject) => {
    const onReply = (reply: unknown): void => resolve(entriesOf(reply as ReadReply));
    const command = (wait ? WAIT : READ) + word(stream) + word(afterId);
    redis.sendEncoded(command, [redis.receiverOf('xread', onReply, reject)]);
  });
}

function entriesOf(reply: ReadReply): StreamEntry[] {
  return (reply?.[0]?.[1] ?? []).map(([idBytes, fields]) => {
    const id = idBytes.toString('latin1');
    const text =
      fields.length === 2 && isStreamField(fields[0]!)
        ? fields[1]!.toString()
        : textOfEntry(fields.map(String));
    return { id, atMs: timeOfStreamId(id), text };
  });
}

/** It compares in place, since making a string of each name would cost a call into the runtime. */
function isStreamField(name: Buffer): boolean {
  for (let at = 0; at < name.length; at++) {
    if (name[at] !== STREAM_FIELD.charCodeAt(at)) return false;
  }
  return name.length === STREAM_FIELD.length;
}
