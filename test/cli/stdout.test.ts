import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLI_ARGUMENTS, REPOSITORY, scratchFolder } from '../support/cli';

const EVALUATE = 'evaluate --scenario test/cli/commands/tiny.yaml --policy hiku --episodes 1';
const env = { ...process.env, OUT: join(scratchFolder(), 'out') };
const inShell = (line, variables = {}) =>
  spawnSync('bash', ['-o', 'pipefail', '-c', line, '-', process.execPath, ...CLI_ARGUMENTS], {
    cwd: REPOSITORY,
    env: { ...env, ...variables },
    encoding: 'utf8',
  });
const failure = (code) => ({
  status: 1,
  stderr: expect.stringContaining(`error: cannot write to standard output: ${code}`),
});

(existsSync('/dev/full') ? test : test.skip)('a result that the disk refuses is an error', () => {
  expect(inShell(`"$@" ${EVALUATE} --json > /dev/full`)).toMatchObject(failure('ENOSPC'));
});

test('output that fits only in part is an error', () => {
  // The limit on a file's size would cut the entries of tsx's cache short too.
  const result = inShell('ulimit -f 1; "$@" --help > "$OUT"', { TSX_DISABLE_CACHE: '1' });
  expect(result).toMatchObject(failure('EFBIG'));
});

test('a reader that stops early is no error', () => {
  expect(inShell(`"$@" ${EVALUATE} | true`)).toMatchObject({ status: 0, stderr: '' });
});
