import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { messageOf } from '../../lib/input-error';

/** `console.log` ignores errors, so without this a result that a full disk lost would exit with 0. */
export function failIfStdoutFails(): void {
  let failure: unknown;
  const stdout: Writable = process.stdout;
  stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` closes the pipe once it has what it wants.
    if (error.code !== 'EPIPE') failure ??= error;
  });
  if (!(stdout instanceof Socket)) {
    // Node's own stream for files takes a write that only partly fits for a success.
    stdout._write = (chunk: Buffer, _encoding, done): void => {
      try {
        writeFileSync(process.stdout.fd, chunk);
      } catch (error) {
        failure ??= error;
      }
      done();
    };
  }
  process.once('exit', () => {
    if (!failure) return;
    console.error(`error: cannot write to standard output: ${messageOf(failure)}`);
    process.exitCode = 1;
  });
}
