import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../../lib/input-error';
import { sizeCap } from './size-cap';

const MAX_COMPLAINT_CHARACTERS = 200;

export interface ExtractOptions {
  readonly archivePath: string;
  readonly member: string;
  readonly outPath: string;
  readonly maxMb: number;
  readonly timeoutMs: number;
}

/**
 * Unpacks one file with the system's `tar`, which recognises the compression. It comes through
 * standard output, so an archive has no say in where anything is written, or how much.
 */
export async function extractMember(options: ExtractOptions): Promise<void> {
  const { archivePath, member, outPath, maxMb, timeoutMs } = options;
  const signal = AbortSignal.timeout(timeoutMs);
  // It is opened at once, so that it cannot appear after a failure, as the caller cleans up.
  const file = createWriteStream(outPath, { fd: openSync(outPath, 'w') });
  // GNU tar would read a path with a colon as a remote host's, so it gets a bare name.
  const tar = spawn('tar', ['-xOf', basename(archivePath), member], {
    cwd: dirname(archivePath),
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  });
  let complaint = '';
  tar.stderr.on('data', (chunk: Buffer) => {
    complaint = (complaint + chunk.toString()).slice(0, MAX_COMPLAINT_CHARACTERS);
  });
  try {
    const [[exitCode]] = await Promise.all([
      once(tar, 'close'),
      pipeline(tar.stdout, sizeCap(maxMb), file),
    ]);
    if (exitCode !== 0) throw new Error(complaint.split('\n')[0] || 'tar failed');
  } catch (error) {
    if (tar.pid === undefined) throw new InputError('cannot start tar; install tar and xz');
    tar.kill();
    const reason = signal.aborted ? `it took more than ${timeoutMs / 1000} s` : messageOf(error);
    throw new InputError(`cannot unpack ${member} with tar and xz: ${reason}`);
  }
}
