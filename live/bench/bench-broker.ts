import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { LOOPBACK } from '../../adapters/network/free-ports';
import { Fifo } from '../../lib/fifo';
import { sum } from '../../lib/statistics';
import { array, batchBytesOf, int16, int32, int64, string, writeBatch } from './kafka-wire';

const TOPIC = 'events';
const MAX_UNFETCHED_RECORDS = 100_000;
const MAX_REQUEST_BYTES = 4096;
/** How often a fetch that found nothing looks again. */
const POLL_MS = 5;

enum Api {
  Fetch = 1,
  ListOffsets = 2,
  Metadata = 3,
  Versions = 18,
}

const VERSIONS = [
  [Api.Fetch, 4],
  [Api.ListOffsets, 1],
  [Api.Metadata, 1],
  [Api.Versions, 2],
] as const;
const NO_ERROR = int16(0);
const ZERO = int32(0);

/**
 * Stands in for Kafka, with one partition of OpenWhisk's `events` topic and one reader. It speaks
 * Kafka's own protocol, so the agent fetches and decodes as it does in service. Each record is a
 * batch of its own, as when many invokers send them.
 */
export class BenchBroker {
  fetchedRecords = 0;
  private readonly records = new Fifo<string>();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket));

  static async start(): Promise<BenchBroker> {
    const broker = new BenchBroker();
    await once(broker.server.listen(0, LOOPBACK), 'listening');
    return broker;
  }

  get address(): string {
    return `${LOOPBACK}:${this.port}`;
  }

  /** `text` must be ASCII. */
  produce(text: string): void {
    if (this.records.size < MAX_UNFETCHED_RECORDS) this.records.push(text);
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  private serve(socket: Socket): void {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket)).on('error', () => undefined);
    let unread = Buffer.alloc(0);
    socket.on('data', (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
        const end = 4 + unread.readUInt32BE();
        this.answer(socket, unread.subarray(4, end)).catch(() => socket.destroy());
        unread = unread.subarray(end);
      }
      if (unread.length > MAX_REQUEST_BYTES) socket.destroy();
    });
  }

  private async answer(socket: Socket, request: Buffer): Promise<void> {
    const correlationId = request.subarray(4, 8);
    const body = request.subarray(10 + request.readInt16BE(8));
    const fields = [correlationId, ...(await this.replyTo(request.readInt16BE(), body, socket))];
    const bytes = sum(fields.map(({ length }) => length));
    socket.write(Buffer.concat([int32(bytes), ...fields]));
  }

  private replyTo(api: Api, body: Buffer, socket: Socket): Buffer[] | Promise<Buffer[]> {
    switch (api) {
      case Api.Versions: {
        const ranges = VERSIONS.map(([key, version]) => [key, version, version].map(int16));
        return [NO_ERROR, array(...ranges), ZERO];
      }
      case Api.Metadata: {
        const brokers = array([ZERO, string(LOOPBACK), int32(this.port), string('')]);
        const partitions = array([NO_ERROR, ZERO, ZERO, array([ZERO]), array([ZERO])]);
        return [brokers, ZERO, array([NO_ERROR, string(TOPIC), Buffer.of(0), partitions])];
      }
      case Api.ListOffsets:
        return [ofPartition(int64(-1), int64(this.fetchedRecords))];
      case Api.Fetch:
        // The request has its longest wait near its start, and ends with the partition's limit.
        return this.fetch(body.readInt32BE(4), body.readInt32BE(body.length - 4), socket);
    }
  }

  private async fetch(maxWaitMs: number, maxBytes: number, socket: Socket): Promise<Buffer[]> {
    const { records } = this;
    for (let ms = 0; records.size === 0 && ms < maxWaitMs && !socket.destroyed; ms += POLL_MS) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    let [count, bytes] = [0, 0];
    while (count < records.size && bytes < maxBytes) bytes += batchBytesOf(records.at(count++)!);
    const batches = Buffer.alloc(bytes);
    for (let at = 0; at < bytes;) {
      at = writeBatch(batches, at, this.fetchedRecords++, records.shift()!);
    }
    const end = int64(this.fetchedRecords + records.size);
    return [ZERO, ofPartition(end, end, array(), int32(bytes)), batches];
  }
}

function ofPartition(...fields: Buffer[]): Buffer {
  return array([string(TOPIC), array([ZERO, NO_ERROR, ...fields])]);
}
