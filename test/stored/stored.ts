import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const stored = (path: string): string => join(__dirname, 'v1', path);

/** Copies a stored training run into `folder`, as `train` left it. */
export function copyOfRun(kind: string, folder: string): string {
  const out = join(folder, kind);
  cpSync(stored(`training/${kind}`), out, { recursive: true });
  const packed = readFileSync(join(out, 'checkpoint.json.gz'));
  writeFileSync(join(out, 'checkpoint.json'), gunzipSync(packed));
  return out;
}
