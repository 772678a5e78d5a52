import { spawnSync } from 'node:child_process';

/** `describe`, except that it skips unless each shell test passes, and says so past Jest's reporter. */
export function describeWithTools(
  title: string,
  needs: Record<string, string>,
  body: () => void,
): void {
  const missing = Object.entries(needs)
    .filter(([, check]) => spawnSync('sh', ['-c', check], { env: process.env }).status !== 0)
    .map(([name]) => name);
  if (missing.length === 0) return describe(title, body);
  process.stderr.write(`\nSKIPPED "${title}": it needs ${missing.join(', ')}\n\n`);
  describe.skip(title, body);
}
