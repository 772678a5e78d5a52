import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, scratchFolder } from './support/cli';

const scratch = scratchFolder();
const git = (...args: string[]) => execFileSync('git', args, { cwd: REPOSITORY, encoding: 'utf8' });

test("with Git's default on Windows, a checkout's scripts still have LF", () => {
  const paths = git('ls-files', '*.sh', '*.Dockerfile', '.ci/run').trim().split('\n');
  git('-c', 'core.autocrlf=true', 'checkout-index', `--prefix=${scratch}/`, ...paths);
  expect(paths).toContain('openwhisk-patch/build.sh');
  expect(paths.filter((path) => readFileSync(join(scratch, path)).includes('\r'))).toEqual([]);
});
