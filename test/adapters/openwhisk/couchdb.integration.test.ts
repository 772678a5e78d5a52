import { ActivationStore, type CouchDbSettings } from '../../../adapters/openwhisk/couchdb';
import {
  activationDocument,
  createDatabase,
} from '../../../benchmarks/support/servers/activations-database';
import { startCouchDb, type CouchDbServer } from '../../../benchmarks/support/servers/couchdb';
import { refusalOf } from '../../workloads/fixtures';

let server: CouchDbServer;
let put: (...docs: object[]) => Promise<void>;

beforeAll(async () => {
  server = await startCouchDb();
  put = await createDatabase(server, 'activations');
});
afterAll(() => server?.stop());

function storeWith(changes: Partial<CouchDbSettings> = {}): ActivationStore {
  return new ActivationStore({ ...server, database: 'activations', ...changes });
}

test('logs in with a password that is special in URLs', async () => {
  await expect(storeWith().check()).resolves.toBe(0);
});

test('reads times by id, and leaves out what is absent, deleted or no activation', async () => {
  await put(
    activationDocument('cold', { waitTime: 800, initTime: 250 }),
    activationDocument('warm', { waitTime: 12 }),
    activationDocument('broken', {}, 3),
    { _id: 'guest/deleted', _deleted: true },
    { _id: 'guest/other', entityType: 'action' },
  );
  const ids = ['cold', 'absent', 'warm', 'deleted', 'other', 'broken'];
  expect(await storeWith().fetch('guest', ids)).toMatchObject([
    { activationId: 'cold', statusCode: 0, waitMs: 800, durationMs: 300, initMs: 250 },
    { activationId: 'warm', statusCode: 0, waitMs: 12, durationMs: 300, initMs: undefined },
    { activationId: 'broken', statusCode: 3, waitMs: undefined, durationMs: 300 },
  ]);
  expect(await storeWith().fetch('stranger', ids)).toEqual([]);
  expect(await storeWith().fetch('guest', [])).toEqual([]);
});

test('reads more ids than one request takes', async () => {
  const ids = Array.from({ length: 250 }, (_, index) => `many-${index}`);
  await put(...ids.map((id) => activationDocument(id, { waitTime: 1 })));
  const activations = await storeWith().fetch('guest', ids);
  expect(activations.map(({ activationId }) => activationId)).toEqual(ids);
});

test.each([
  ['a wrong password', { password: 'hunter2' }, 'WHISKRANK_COUCHDB_PASSWORD'],
  ['no login', { user: undefined }, 'WHISKRANK_COUCHDB_USER'],
  ['a wrong database', { database: 'absent' }, 'WHISKRANK_COUCHDB_DATABASE'],
])('names the variable to mend for %s, but no password', async (_, changes, variable) => {
  const message = await refusalOf(storeWith(changes).check());
  expect(message).toContain(variable);
  expect(message).not.toMatch(/hunter2|p@ss/);
});

test('says so when the server has gone', async () => {
  const gone = await startCouchDb();
  await gone.stop();
  const message = await refusalOf(storeWith({ url: gone.url }).fetch('guest', ['any']));
  expect(message).toMatch(/ECONNREFUSED.*WHISKRANK_COUCHDB_URL/);
});
