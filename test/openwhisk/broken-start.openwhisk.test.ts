import { delimiter } from 'node:path';
import { countHealthyInvokers } from '../../adapters/openwhisk/api';
import { eventually } from '../../benchmarks/support/eventually';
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

/** It asks `ready` for the address, which must answer whatever has stopped. */
async function healthyInvokers(): Promise<number> {
  return countHealthyInvokers((await testbed.replayVariables()).WHISKRANK_OPENWHISK_URL!);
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

  // The tests below need invokers that start quickly, and that `up` does not recreate.
  test('a second `up` gives the invokers their CPU back', () => testbed.up());

  test('`up` revives an invoker that has stopped, and waits until it is up', async () => {
    await run('docker', ['stop', `${PROJECT}-invoker-1`]);
    const health = ['inspect', '--format', '{{.State.Health.Status}}', `${PROJECT}-ready-1`];
    await eventually(
      async () => expect(await run('docker', health)).toMatch('unhealthy'),
      2 * MINUTE_MS,
    );
    expect(await healthyInvokers()).toBe(1);
    await testbed.up();
    expect(await healthyInvokers()).toBe(2);
  });

  test('`start gate` revives an invoker that was just killed, as `compare` needs', async () => {
    await run('docker', ['kill', `${PROJECT}-invoker-1`]);
    await testbed.compose(['start', 'gate']);
    const ping = ['curl', '--fail', '--retry', '2', '--retry-connrefused', '127.0.0.1:8080/ping'];
    await run('docker', ['exec', `${PROJECT}-invoker-1`, ...ping]);
    expect(await healthyInvokers()).toBe(2);
  });

  test('a collector that fails is named, though all else works at once', () =>
    expectFailure({ WHISKRANK_PRICE: 'abc' }, /collector-exited--.*WHISKRANK_PRICE/));

  test('a bad change to the running testbed is named too', () =>
    expectFailure({ WHISKRANK_SELECTOR: 'nonsense' }, /selector-exited--.*nonsense/));
});
