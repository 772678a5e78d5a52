import { delimiter } from 'node:path';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { checkRequirements } from './requirements';

// The tests run in order, and each `up` meets what the one before has left.
jest.setTimeout(20 * MINUTE_MS);

const PROJECT = 'whiskrank-broken';
const FILES = ['docker-compose.yml', 'test/openwhisk/broken-start.compose.yml'];

let testbed: Testbed;

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: PROJECT,
    COMPOSE_FILE: FILES.join(delimiter),
    WHISKRANK_INVOKERS: '2',
  });
  await testbed.rebuild();
});

afterAll(() => testbed?.destroy());

async function expectFailure(variables: NodeJS.ProcessEnv, cause: RegExp): Promise<void> {
  const startedMs = performance.now();
  const output = await testbed.compose(['up', '--wait'], variables).then(
    () => 'it succeeded',
    (error: Error) => error.message,
  );
  const tookMs = performance.now() - startedMs;
  const lastLine = output.trimEnd().split('\n').at(-1);
  say(`After ${Math.round(tookMs / 1000)} s: ${lastLine}`);
  expect(lastLine).toMatch(cause);
  expect(tookMs).toBeLessThan(2 * MINUTE_MS);
}

describe('`up --wait` fails within two minutes, and its last line names the cause', () => {
  test.each<[string, NodeJS.ProcessEnv, RegExp]>([
    ['a missing runtime image', { BROKEN_RUNTIME_IMAGE: 'absent:1' }, /No such image: absent:1/],
    ['a bad setting of the testbed', { WHISKRANK_CPU: 'lots' }, /host-1.*WHISKRANK_CPU/],
    [
      'a database that cannot start',
      { BROKEN_COUCHDB_FLAGS: '-couch_ini /absent.ini' },
      /couchdb-exited--.*configuration-file-absent.ini/,
    ],
    ['a bad policy', { WHISKRANK_POLICY: 'nonsense' }, /agent-exited--unknown-policy-nonsense/],
    [
      'an agent in a restart loop',
      { WHISKRANK_POLICY: 'nonsense', BROKEN_AGENT_RESTART: 'always' },
      /agent-keeps-restarting--unknown-policy-nonsense/,
    ],
    [
      'a bad setting of the plugin',
      { WHISKRANK_TIMEOUT_MS: 'soon' },
      /controller-exited--.*WHISKRANK_TIMEOUT_MS-must-be/,
    ],
    [
      'invokers that can start no container',
      { BROKEN_ACTION_NETWORK: 'absent' },
      /stuck-while-0-of-2-invokers-are-healthy--network-absent-not-found/,
    ],
  ])('for %s', (_title, variables, cause) => expectFailure(variables, cause));
});

describe('once the fault is mended', () => {
  test('a start that is only slow succeeds, and the containers have their usual names', async () => {
    const startedMs = performance.now();
    await testbed.up({ SLOW_INVOKER_CORES: '0.05' });
    say(
      `With starved invokers it started in ${Math.round((performance.now() - startedMs) / 1000)} s`,
    );
    const names = await testbed.compose(['ps', '--all', '--format', '{{.Name}}']);
    expect(names).toContain(`${PROJECT}-ready-1\n`);
    expect(names).not.toContain('FAILURE');
  });

  test('`start ready` revives a killed invoker, as `compare` needs', async () => {
    await run('docker', ['kill', `${PROJECT}-invoker-1`]);
    await testbed.compose(['start', 'ready']);
    const running = await testbed.compose(['ps', '--status', 'running', '--format', '{{.Name}}']);
    expect(running).toContain(`${PROJECT}-invoker-1`);
  });

  test('a bad change to the running testbed is named too', () =>
    expectFailure({ WHISKRANK_SELECTOR: 'nonsense' }, /selector-exited--.*nonsense/));
});
