import { sum } from '../../lib/statistics';
import type { RedisConnection } from './connection';
import { commandStart, LINE_END, wordStart } from './resp';

/** `SET` for a value of many megabytes, which the client would copy twice in one step. */
export function setChunks(
  redis: RedisConnection,
  key: string,
  chunks: readonly Buffer[],
): Promise<unknown> {
  const start = commandStart(['set', key], 1) + wordStart(sum(chunks.map(({ length }) => length)));
  return new Promise((resolve, reject) => {
    const pieces = [Buffer.from(start), ...chunks, Buffer.from(LINE_END)];
    redis.sendEncoded(pieces, [redis.receiverOf('set', resolve, reject)]);
  });
}
