import { createWriteStream, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../../lib/input-error';
import { sizeCap } from '../files/size-cap';

export interface DownloadOptions {
  readonly maxMb: number;
  /** For the whole download. */
  readonly timeoutMs: number;
  /** Called only if the server announces a size. */
  readonly onProgress?: (doneShare: number) => void;
}

/** Follows redirects. A failure can leave part of the file at `path`. */
export async function download(url: URL, path: string, options: DownloadOptions): Promise<void> {
  const { maxMb, timeoutMs, onProgress } = options;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const { ok, status, headers, body } = await fetch(url, { signal });
    if (!ok || !body) {
      await body?.cancel();
      throw new Error(`the server answered ${status}`);
    }
    const totalBytes = Number(headers.get('content-length'));
    const cap = sizeCap(maxMb, (bytes) => {
      if (totalBytes > 0) onProgress?.(Math.min(1, bytes / totalBytes));
    });
    // A stream that opened the file itself could create it after a failure, as the caller cleans up.
    const file = createWriteStream(path, { fd: openSync(path, 'w') });
    await pipeline(body, cap, file, { signal });
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in `cause`.
    const reason = signal.aborted
      ? `it took more than ${timeoutMs / 1000} s`
      : messageOf((error as Error).cause ?? error);
    throw new InputError(`cannot download ${printableUrl(url)}: ${reason.split('\n')[0]}`);
  }
}

/** Leaves out the query, which is a secret in a signed URL. */
export function printableUrl(url: URL): string {
  return url.origin + url.pathname;
}
