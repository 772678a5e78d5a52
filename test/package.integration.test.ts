import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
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

/** Saves the TypeScript of the manual and the examples, and returns the files' names. */
function writeManualsCode(project) {
  const pages = { modules: ['mine.ts', 'keeper.ts'], library: ['compare.mts', 'step.mts'] };
  for (const [page, names] of Object.entries(pages)) {
    const text = readFileSync(join(REPOSITORY, 'docs', `${page}.md`), 'utf8');
    [...text.matchAll(/^```ts\n([^]*?)^```/gm)].forEach(([, code], index) =>
      writeFileSync(join(project, names[index]), code),
    );
  }
  const examples = ['patient.ts', 'thrifty.ts'];
  for (const name of examples)
    copyFileSync(join(REPOSITORY, 'examples', name), join(project, name));
  return [...Object.values(pages).flat(), ...examples];
}

test.each([
  ['tarball', packedTarball],
  ['git URL', async () => `git+${pathToFileURL(REPOSITORY)}`],
])(
  'installed elsewhere from a %s, it runs the shipped model and exports the client and the library',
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
    await run(
      project,
      join(REPOSITORY, 'node_modules/.bin/tsc'),
      ...strictly,
      'use.mjs',
      ...writeManualsCode(project),
    );
    await run(project, join(REPOSITORY, 'node_modules/.bin/tsx'), 'compare.mts');
    expect(await run(project, join(REPOSITORY, 'node_modules/.bin/tsx'), 'step.mts')).toMatch(
      /^[1-9]\d* [1-9]\d*\n$/,
    );
    const own = ['--policy', './mine.ts+./keeper.ts,./patient.ts+./thrifty.ts', '--episodes', '1'];
    const { policies } = JSON.parse(await run(project, program, 'evaluate', ...own, '--json'));
    expect(policies.map(({ keeper }) => keeper)).toEqual(['./keeper.ts', './thrifty.ts']);
  },
  2 * INSTALL_TIMEOUT_MS,
);
