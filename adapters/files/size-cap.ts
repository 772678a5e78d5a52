import { Transform } from 'node:stream';
import { BYTES_PER_MB } from '../../lib/units';

/** Passes bytes on, and fails the stream once there are more than `maxMb` of them. */
export function sizeCap(maxMb: number, onBytes?: (bytesSoFar: number) => void): Transform {
  let bytes = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      bytes += chunk.length;
      if (bytes > maxMb * BYTES_PER_MB) return done(new Error(`it is larger than ${maxMb} MB`));
      onBytes?.(bytes);
      done(null, chunk);
    },
  });
}
