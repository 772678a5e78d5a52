import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, scratchFolder } from '../support/cli';

const SCRIPT = join(REPOSITORY, 'testbed/docker/docker-without-files.sh');
const END = 'XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX';
const REAL_DOCKER = join(scratchFolder(), 'docker');

/** Runs the script over a docker command that is this shell text. */
function runOver(body: string, ...args: string[]) {
  writeFileSync(REAL_DOCKER, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const env = { PATH: process.env.PATH, REAL_DOCKER };
  return spawnSync('bash', [SCRIPT, ...args], { env, encoding: 'utf8' });
}

const out = (line: string) => `echo '${line}'`;
const err = (line: string) => `echo '${line}' >&2`;
const EARLIER = [out('1 old'), err('2 old'), out(`3 ${END}`), err(`3 ${END}`)];
const ENDED = [out(`7 ${END}`), err(`7 ${END}`)];

test.each([
  ['both streams in order', [out('4 a'), err('5 b'), out('6 c'), ...ENDED], '4 a\n5 b\n6 c\n'],
  ['nothing for a silent call', ENDED, ''],
])("logs give the last call's lines: %s", (_, lines, expected) => {
  expect(runOver([...EARLIER, ...lines].join('\n'), 'logs', 'id').stdout).toBe(expected);
});

test('logs give the lines of a call that crashed before its mark', () => {
  expect(runOver([out('4 a'), err('5 b')].join('\n'), 'logs', 'id').stdout).toBe('4 a\n5 b\n');
});

test("a container's address is asked for in a form that allows a hyphen", () => {
  const format = '{{.NetworkSettings.Networks.my-test_default.IPAddress}}';
  expect(runOver('echo "$@"', 'inspect', '--format', format, 'id').stdout).toBe(
    'inspect --format {{(index .NetworkSettings.Networks "my-test_default").IPAddress}} id\n',
  );
});

test.each(['logs', 'pause'])('a failure of %s keeps its status', (command) => {
  expect(runOver('exit 125', command, 'id').status).toBe(125);
});
