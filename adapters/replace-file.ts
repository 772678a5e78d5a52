import { renameSync, writeFileSync } from 'node:fs';

/** Renamed into place, so that neither a reader nor a kill meets half a file. */
export function replaceFile(path: string, contents: string | Uint8Array): void {
  writeFileSync(`${path}.partial`, contents, { flush: true });
  renameSync(`${path}.partial`, path);
}
