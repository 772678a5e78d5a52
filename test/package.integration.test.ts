import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { REPOSITORY, scratchFolder } from './support/cli';

const INSTALL_TIMEOUT_MS = 300_000;
const scratch = scratchFolder();

async function run(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd, timeout: INSTALL_TIMEOUT_MS })).stdout;
}

async function packedTarball() {
  await run(REPOSITORY, 'npm', 'pack', '--pack-destination', scratch);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
}

test.each([
  ['tarball', packedTarball],
  ['git URL', async () => `git+${pathToFileURL(REPOSITORY)}`],
])(
  'installed elsewhere from a %s, it runs the shipped model and exports the client',
  async (name, source) => {
    const project = join(scratch, name.replace(' ', '-'));
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    await run(project, 'npm', 'install', '--prefer-offline', await source());

    const program = join(project, 'node_modules', '.bin', 'whiskrank');
    const output = await run(project, program, 'evaluate', '--episodes', '2', '--json');
    const model = JSON.parse(output).policies.find(({ policy }) => policy === 'whiskrank');
    expect(model.meanFctMs).toBeGreaterThan(0);

    const use = `import { SelectorClient } from 'whiskrank/client';
      const client = new SelectorClient({ selectorUrl: '', auth: 'a:b' });
      console.log(typeof client.ask);
      // @ts-expect-error A wish needs a task.
      export const wrong = () => client.ask({});`;
    writeFileSync(join(project, 'use.mjs'), use);
    expect(await run(project, process.execPath, 'use.mjs')).toBe('function\n');
    const strictly = ['--noEmit', '--strict', '--checkJs', '--module', 'node20'];
    await run(project, join(REPOSITORY, 'node_modules/.bin/tsc'), ...strictly, 'use.mjs');
  },
  2 * INSTALL_TIMEOUT_MS,
);
