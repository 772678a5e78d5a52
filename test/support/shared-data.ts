import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Excerpts of Microsoft's traces, which stay out of the repository. See docs/results.md. */
const FOLDER = resolve(
  process.env.WHISKRANK_TEST_DATA || join(__dirname, '..', '..', '..', 'shared', 'data'),
);

const hasSharedData = existsSync(FOLDER);

export function sharedData(...parts: string[]): string {
  return join(FOLDER, ...parts);
}

/** `describe`, except that without the traces it skips, and says so past Jest's own reporter. */
export function describeWithSharedData(title: string, body: () => void): void {
  if (hasSharedData) return describe(title, body);
  process.stderr.write(`\nSKIPPED "${title}": no Azure traces in ${FOLDER}\n\n`);
  describe.skip(title, body);
}
