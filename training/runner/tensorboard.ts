import { buf as crc32c } from 'crc-32/crc32c';
import { parse } from 'protobufjs';

/** TensorBoard reads every file that has `tfevents` in its name. */
export const CURVES_FILE = 'events.out.tfevents.whiskrank';
/** The fields of the log that say where a line belongs, and measure nothing. */
const LABELS = ['v', 'episode', 'workload'];

/** As much of TensorBoard's messages as a curve needs. */
const EVENT = parse(`
  message Event { optional double wallTime = 1; optional int64 step = 2; optional Summary summary = 5; }
  message Summary { repeated Value value = 1; }
  message Value { optional string tag = 1; optional float simpleValue = 2; }
`).root.lookupType('Event');

/** One record of an event file, with a point on a curve for each number in a line of the log. */
export function curveRecordOf(line: { readonly episode: number }, atMs: number): Buffer {
  const summary = { value: valuesOf(line) };
  const event = EVENT.encode({ wallTime: atMs / 1000, step: line.episode, summary }).finish();
  const length = Buffer.alloc(8);
  length.writeUInt32LE(event.length);
  return Buffer.concat([length, checksumOf(length), event, checksumOf(event)]);
}

function valuesOf(fields: object, prefix = ''): { tag: string; simpleValue: number }[] {
  return Object.entries(fields).flatMap(([name, value]: [string, unknown]) => {
    const tag = prefix + name;
    if (value && typeof value === 'object') return valuesOf(value, `${tag}/`);
    return Number.isFinite(value) && !LABELS.includes(tag)
      ? [{ tag, simpleValue: value as number }]
      : [];
  });
}

/** TFRecord's masked CRC. */
function checksumOf(bytes: Uint8Array): Buffer {
  const crc = crc32c(bytes);
  const masked = Buffer.alloc(4);
  masked.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return masked;
}
