/** The few shapes of Kafka's wire protocol that the bench's broker writes. */

const BATCH_HEADER_BYTES = 61;
/** The batch's length counts from the end of that field. */
const BATCH_PREFIX_BYTES = 12;
/** OpenWhisk gives every record this key. */
const KEY = 'messages';
/** Each varint here has 14 bits, of which one is the sign. */
const MAX_RECORD_BYTES = 8191;

export function int16(value: number): Buffer {
  const bytes = Buffer.alloc(2);
  bytes.writeInt16BE(value);
  return bytes;
}

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export function int64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value));
  return bytes;
}

export function string(text: string): Buffer {
  return Buffer.concat([int16(Buffer.byteLength(text)), Buffer.from(text)]);
}

/** Each item is given as its fields. */
export function array(...items: Buffer[][]): Buffer {
  return Buffer.concat([int32(items.length), ...items.flat()]);
}

/** The size of `writeBatch`'s output. */
export function batchBytesOf(value: string): number {
  return BATCH_HEADER_BYTES + 2 + recordBytesOf(value);
}

/**
 * Writes a batch of one ASCII record into zeroed bytes, and returns where it ends. Its times and
 * checksum stay 0, since the agent reads neither.
 */
export function writeBatch(bytes: Buffer, at: number, offset: number, value: string): number {
  const end = at + batchBytesOf(value);
  bytes.writeUIntBE(offset, at + 2, 6);
  bytes.writeInt32BE(end - at - BATCH_PREFIX_BYTES, at + 8);
  bytes[at + 16] = 2;
  bytes.writeInt32BE(1, at + BATCH_HEADER_BYTES - 4);
  at = writeVarint(bytes, at + BATCH_HEADER_BYTES, recordBytesOf(value)) + 3;
  bytes[at++] = 2 * KEY.length;
  at += bytes.write(KEY, at, 'latin1');
  bytes.write(value, writeVarint(bytes, at, value.length), 'latin1');
  return end;
}

/** Its attributes and two deltas, its key and value with their lengths, and no headers. */
function recordBytesOf(value: string): number {
  return 3 + 1 + KEY.length + 2 + value.length + 1;
}

function writeVarint(bytes: Buffer, at: number, value: number): number {
  if (value > MAX_RECORD_BYTES) throw new RangeError('the record is too long');
  bytes[at] = ((2 * value) & 0x7f) | 0x80;
  bytes[at + 1] = value >> 6;
  return at + 2;
}
