import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';

/** Runs a user's code in this process, and gives what it exports. The code is trusted. */
export async function importModule(path: string): Promise<object> {
  if (!statSync(path).isFile()) throw new Error('it is not a file');
  if (isLfsPointer(readFileSync(path))) throw new Error(LFS_POINTER);
  const exported: { default?: unknown } = /ts$/i.test(path)
    ? await importTypeScript(resolve(path))
    : await import(pathToFileURL(resolve(path)).href);
  // What CommonJS exports arrives as the default.
  return { ...Object(exported.default), ...exported };
}

/** The agent's disk may be read-only, so nothing is cached. */
async function importTypeScript(path: string): Promise<object> {
  const { createJiti } = await import('jiti');
  return createJiti(path, { fsCache: false, interopDefault: false }).import<object>(path);
}
