import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/cli';

/** The files that match Git's patterns. New ones count before they are committed. */
export function listFiles(...patterns: string[]): string[] {
  const options = ['-z', '--cached', '--others', '--exclude-standard'];
  return execFileSync('git', ['ls-files', ...options, '--', ...patterns], { cwd: REPOSITORY })
    .toString()
    .split('\0')
    .filter((path) => exists(path) && statSync(join(REPOSITORY, path)).isFile());
}

export const exists = (path: string) => existsSync(join(REPOSITORY, path));

export const read = (path: string) => readFileSync(join(REPOSITORY, path), 'utf8');

export const captures = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, captured]) => captured);
