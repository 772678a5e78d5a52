import { readFileSync } from 'node:fs';

// The file is read and not imported. The compiler would copy an imported one into dist/, and Node
// would then take dist/ for the package's root.
const manifest = readFileSync(require.resolve('whiskrank/package.json'), 'utf8');

export const VERSION = (JSON.parse(manifest) as { version: string }).version;
