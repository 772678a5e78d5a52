import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import { readJsonFile } from '../../../adapters/files/json-file';
import { importHistory } from '../../../operations/import/import-history';
import { openSimulation } from '../../../evaluation/open-simulation';
import { startingProfilesSchema } from '../../../core/view/starting-profiles';
import { scratchFolder, whiskrank } from '../../support/cli';
import { giveLocksToAnotherRun } from '../../support/other-run';
import {
  createDatabase,
  pastActivation,
} from '../../../benchmarks/support/servers/activations-database';
import { startCouchDb, type CouchDbServer } from '../../../benchmarks/support/servers/couchdb';

const scratch = scratchFolder();
const START_MS = Date.UTC(2026, 0, 1);
/** More than a page. */
const BUSY_CALLS = 1200;
const request = { out: join(scratch, 'refused'), cores: 4, threads: 1 };
let couchDb: CouchDbServer;
let imported;

beforeAll(async () => {
  couchDb = await startCouchDb();
  const put = await createDatabase(couchDb, 'history');
  const busy = Array.from({ length: BUSY_CALLS }, (_, call) => {
    const cold = call % 100 === 0 && { waitTime: 820, initTime: 200 };
    const record = pastActivation(
      'guest/shop/pay',
      START_MS + 1000 * call,
      cold ? 500 : 300,
      cold || {},
    );
    // A crash is why the next call starts cold.
    return call % 100 === 99 ? { ...record, response: { statusCode: 2 } } : record;
  });
  await put(
    ...busy,
    pastActivation('guest/a b', START_MS + 5000, 50, { causedBy: 'sequence' }),
    pastActivation('guest/a@b', START_MS + 86_400_000, 70, { limits: { memory: 512 } }),
    pastActivation('guest/chain', START_MS, 350, { kind: 'sequence', topmost: true }),
    pastActivation('whisk.system/invokerHealthTestAction0', START_MS, 5),
    pastActivation('guest/gone', START_MS, 0, { kind: 'unknown', limits: null }),
    { ...pastActivation('guest/trigger', START_MS, undefined), annotations: [] },
    { ...pastActivation('guest/shop/pay', START_MS, 0), response: { statusCode: 3 } },
    { _id: 'guest/an-action', exec: {} },
    { _id: '_design/whisks.v2.1.0', views: {} },
  );
  const { url, user, password } = couchDb;
  const withLogin = url.replace('//', `//${user}:${encodeURIComponent(password)}@`);
  const args = ['--couchdb', withLogin, '--database', 'history', '--out', scratch, '--json'];
  imported = JSON.parse((await whiskrank(['import', ...args])).stdout);
});
afterAll(() => couchDb?.stop());

test('only calls that ran on an invoker are counted, each once', () => {
  expect(imported).toMatchObject({ calls: BUSY_CALLS + 2, functions: 3, coldStarts: 12 });
  expect(imported.leftOut).toMatchObject({ sequences: 1, healthTests: 1, notRun: 3, others: 1 });
  for (const file of ['trace', 'scenario', 'profiles']) {
    expect(readFileSync(imported[file], 'utf8')).not.toContain('private');
  }
});

test('the scenario has their times, and plays each call when it arrived', async () => {
  const { scenario, source } = await openSimulation({ scenario: imported.scenario, seed: 1 });
  expect(scenario.platform.dispatchMs).toBe(20);
  expect(scenario.functions).toMatchObject([
    { name: 'guest.shop.pay', memoryMb: 256, runMs: 300, createMs: 800, initMs: 200 },
    { name: 'guest.a_b', runMs: 50, createMs: 800 },
    { name: 'guest.a_b-2', runMs: 70, memoryMb: 512 },
  ]);
  const episodes = Array.from({ length: source.distinctWorkloads }, (_, i) => source.draw(1, i));
  expect(episodes.flatMap(({ arrivals }) => arrivals)).toHaveLength(imported.calls);
  const first = episodes.find(
    ({ arrivals }) => new Set(arrivals.map((one) => one.functionIndex)).size === 2,
  );
  expect(first.arrivals.slice(0, 3).map(({ atMs }) => Math.round(atMs))).toEqual([0, 1800, 2800]);
  const { functions } = await readJsonFile(startingProfilesSchema, imported.profiles, 1);
  expect(functions[0]).toMatchObject({ action: 'guest/shop/pay', startMs: 1000, startCalls: 12 });
});

test('evaluate and train take it', async () => {
  const { scenario, trace } = imported;
  const args = ['--scenario', scenario, '--trace', trace, '--json'];
  const [evaluated, trained] = await Promise.all([
    whiskrank(['evaluate', ...args, '--policy', 'hiku']),
    whiskrank([
      'train',
      ...args,
      '--preset',
      'paper',
      '--episodes',
      '2',
      '--out',
      join(scratch, 'm'),
    ]),
  ]);
  expect(JSON.parse(evaluated.stdout).policies[0].calls).toBe(imported.calls);
  expect(JSON.parse(trained.stdout).episodes).toBe(2);
});

test('--since leaves out what came before, and an earlier import is kept', async () => {
  const store = { ...couchDb, database: 'history' };
  const later = { ...request, out: join(scratch, 'later'), since: START_MS + 86_400_000 };
  expect(await importHistory(store, later)).toMatchObject({ calls: 1, functions: 1 });
  await expect(importHistory(store, later)).rejects.toThrow(/--overwrite/);
  giveLocksToAnotherRun(later.out);
  await expect(importHistory(store, { ...later, overwrite: true })).rejects.toThrow(/another run/);
});

test('an empty database, a missing one and a wrong password each get their message', async () => {
  const importing = (settings) => importHistory({ ...couchDb, ...settings }, request);
  await createDatabase(couchDb, 'empty');
  await expect(importing({ database: 'empty' })).rejects.toThrow(/is empty.*another store/);
  await expect(importing({ database: 'missing' })).rejects.toThrow(/no database "missing"/);
  await expect(importing({ database: 'history', password: 'wrong' })).rejects.toThrow(
    /refused the login/,
  );
});

test.each([
  [404, { error: { type: 'index_not_found_exception' }, status: 404 }],
  [200, { history: { mappings: {} } }],
])('another store that answers %i is told from CouchDB', async (status, body) => {
  const server = createServer((_, response) => {
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const store = { url: `http://${LOOPBACK}:${server.address().port}`, database: 'history' };
  const importing = importHistory(store, request).finally(() =>
    server.close().closeAllConnections(),
  );
  await expect(importing).rejects.toThrow(/not as CouchDB does.*import that file/);
});
