import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../lib/random';

export const FIRST_DAY = 'invocations_per_function_md.anon.d01.csv';

/** A made-up day in the official layout, with series from 0.05 to about 1 call a minute. */
export function madeUpDay(rows = 20): string {
  const random = new Random('made-up day');
  const minutes = Array.from({ length: 1440 }, (_, minute) => minute + 1);
  const lines = Array.from({ length: rows }, (_, row) => {
    const counts = minutes.map(() => Math.floor(random.uniform() + 0.05 * (row + 1)));
    return `owner${row},app${row},function${row},http,${counts}`;
  });
  return [`HashOwner,HashApp,HashFunction,Trigger,${minutes}`, ...lines, ''].join('\n');
}

/** Like Microsoft's, a `.tar.xz` with no folder in it. Returns its path. */
export function packArchive(scratch: string, files: Record<string, string>): string {
  const cwd = mkdtempSync(join(scratch, 'archive-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  execFileSync('tar', ['-cJf', 'trace.tar.xz', ...Object.keys(files)], { cwd });
  return join(cwd, 'trace.tar.xz');
}

/** `describe`, except that without tar and xz it skips, and says so past Jest's own reporter. */
export function describeWithTar(title: string, body: () => void): void {
  const present = ['tar', 'xz'].every((tool) => spawnSync(tool, ['--version']).status === 0);
  if (present) return describe(title, body);
  process.stderr.write(`\nSKIPPED "${title}": tar and xz are not both installed\n\n`);
  describe.skip(title, body);
}
