import type { Socket } from 'node:net';
import { Command } from 'ioredis';
import { sum } from '../../lib/statistics';
import type { Redis } from './redis';

/** The client would copy the whole value twice, in one step that no call could be answered in. */
class ChunkedSet extends Command {
  constructor(
    private readonly key: string,
    private readonly chunks: readonly Buffer[],
  ) {
    super('set', [key], { replyEncoding: 'utf8' });
  }

  override toWritable(socket: Socket): string {
    const { key, chunks } = this;
    const bytes = sum(chunks.map(({ length }) => length));
    socket.cork();
    socket.write(`*3\r\n$3\r\nset\r\n$${Buffer.byteLength(key)}\r\n${key}\r\n$${bytes}\r\n`);
    for (const chunk of chunks) socket.write(chunk);
    socket.uncork();
    return '\r\n';
  }
}

/** Sets the key to the chunks, joined. They must stay as they are until it has succeeded. */
export async function setInChunks(
  redis: Redis,
  key: string,
  chunks: readonly Buffer[],
): Promise<void> {
  await redis.sendCommand(new ChunkedSet(key, chunks));
}
