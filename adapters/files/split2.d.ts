// It ships no types.
declare module 'split2' {
  import type { Transform } from 'node:stream';

  export default function split(options: { maxLength: number }): Transform;
}
