import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import {
  activationDocument,
  createDatabase,
} from '../../../benchmarks/support/servers/activations-database';
import { startCouchDb, type CouchDbServer } from '../../../benchmarks/support/servers/couchdb';
import { digestsOf } from '../../../workloads/workload-inputs';
import { CLI_ARGUMENTS } from '../../support/cli';
import { startFakeController, type FakeController } from '../../support/servers/fake-controller';
import { scratchFiles, smallScenario } from '../../workloads/fixtures';

const ROOT = join(__dirname, '..', '..', '..');
const folder = scratchFiles();
const scenario = smallScenario(2, { windowMinutes: 10, calls: { min: 6, max: 6 } });
let couchDb: CouchDbServer;
let put: (...docs: object[]) => Promise<void>;
let controller: FakeController;

beforeAll(async () => {
  couchDb = await startCouchDb();
  put = await createDatabase(couchDb, 'whisk_activations');
});
afterAll(() => couchDb?.stop());
beforeEach(async () => {
  controller = await startFakeController();
});
afterEach(() => controller.stop());

/** The controller stores a record of each call for which `isStored` holds. */
function acceptCalls(prefix: string, isStored: (call: number) => boolean): void {
  const usual = controller.answer;
  let calls = 0;
  controller.answer = async (request) => {
    if (request.method !== 'POST') return usual(request);
    const activationId = `${prefix}-${++calls}`;
    if (isStored(calls)) await put(activationDocument(activationId, { waitTime: 20 }));
    return [202, { activationId }];
  };
}

function runReplay(args: string[], variables: NodeJS.ProcessEnv = {}) {
  const env = {
    ...process.env,
    WHISKRANK_OPENWHISK_URL: controller.url,
    WHISKRANK_OPENWHISK_AUTH: controller.auth,
    WHISKRANK_COUCHDB_URL: couchDb.url,
    WHISKRANK_COUCHDB_USER: couchDb.user,
    WHISKRANK_COUCHDB_PASSWORD: couchDb.password,
    WHISKRANK_COUCHDB_DATABASE: '',
    ...variables,
  };
  const command = [
    ...[...CLI_ARGUMENTS, 'replay', '--time-scale', '0.01'],
    ...['--scenario', folder.write(stringify(scenario), 'small.yaml'), ...args],
  ];
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      command,
      { cwd: ROOT, env, timeout: 50_000 },
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

test('prints one object, writes a line a call, and shows no secret', async () => {
  acceptCalls('whole', () => true);
  const callsPath = join(folder.path, 'calls.jsonl');
  const { code, stdout, stderr } = await runReplay([
    ...['--json', '--min-calls', '8', '--calls-out', callsPath],
  ]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    ...{ calls: 8, completed: 8, refused: 0, failed: 0, lost: 0 },
    ...{ meanFctMs: 320, p99FctMs: 320, coldStartRate: 0, scale: { timeScale: 0.01 } },
    version: expect.stringMatching(/^\d+\.\d+\.\d+/),
    inputs: await digestsOf({ scenario: join(folder.path, 'small.yaml') }),
  });
  const lines = readFileSync(callsPath, 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    new Array(8).fill(
      expect.objectContaining({
        activationId: expect.stringMatching(/^whole-/),
        functionName: expect.stringMatching(/^f[01]$/),
      }),
    ),
  );
  expect(stdout + stderr).not.toMatch(/s3cret|p@ss/);
});

test('still reports, but fails, when a call is lost', async () => {
  acceptCalls('lossy', (call) => call !== 2);
  const { code, stdout, stderr } = await runReplay(['--patience-seconds', '1']);
  expect(code).toBe(1);
  expect(stdout).toContain('1 lost (no-record: 1)');
  expect(stderr).toContain('error: 1 of 6 calls were lost');
});

test.each([
  ['a wrong password', [], { WHISKRANK_COUCHDB_PASSWORD: 'wrong' }, 'refused the login'],
  ['a path it cannot write', ['--calls-out', folder.path], {}, 'cannot write'],
  ['to write over its trace', ['--trace', 't.csv', '--calls-out', 't.csv'], {}, 'named twice'],
  ['a scale of nothing', ['--time-scale', '0'], {}, 'Expected a number'],
])('changes nothing in the cluster when given %s', async (_, args, variables, cause) => {
  const { code, stderr } = await runReplay(args, variables);
  expect(code).toBe(1);
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(controller.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
