import { readFileSync } from 'node:fs';

// Read, not imported: the compiler would copy it into dist/, which would then pass for the package.
const manifest = readFileSync(require.resolve('whiskrank/package.json'), 'utf8');

export const VERSION = (JSON.parse(manifest) as { version: string }).version;
