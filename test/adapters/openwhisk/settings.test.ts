import { readClusterSettings } from '../../../adapters/openwhisk/settings';
import { refusalOf, scratchFiles } from '../../workloads/fixtures';

const home = scratchFiles();
home.write('APIGW_ACCESS_TOKEN=x\r\nAPIHOST=whisk.example\r\nAUTH=home:key\r\n', '.wskprops');
const BASE = { HOME: home.path, WHISKRANK_COUCHDB_URL: 'http://db.example:5984/' };

test("falls back to wsk's properties and the default database", async () => {
  expect(await readClusterSettings(BASE)).toEqual({
    openWhisk: { url: 'https://whisk.example', auth: 'home:key' },
    couchDb: { url: 'http://db.example:5984', database: 'whisk_activations' },
  });
});

test('a variable wins over WSK_CONFIG_FILE, which wins over the home folder', async () => {
  const { openWhisk } = await readClusterSettings({
    ...BASE,
    WSK_CONFIG_FILE: home.write('APIHOST=http://other.example:3233\nAUTH=other:key'),
    WHISKRANK_OPENWHISK_URL: '',
    WHISKRANK_OPENWHISK_AUTH: 'given:key',
  });
  expect(openWhisk).toEqual({ url: 'http://other.example:3233', auth: 'given:key' });
});

test.each([
  ['WHISKRANK_OPENWHISK_URL', { WSK_CONFIG_FILE: '' }],
  ['WHISKRANK_OPENWHISK_URL', { WHISKRANK_OPENWHISK_URL: 'whisk.example:3233' }],
  ['WHISKRANK_OPENWHISK_AUTH', { WHISKRANK_OPENWHISK_AUTH: 'hunter2' }],
  ['WHISKRANK_COUCHDB_URL', { WHISKRANK_COUCHDB_URL: '' }],
  ['WHISKRANK_COUCHDB_PASSWORD', { WHISKRANK_COUCHDB_URL: 'http://admin:hunter2@db.example' }],
])('names %s, and quotes no value, for %j', async (variable, changes) => {
  const message = await refusalOf(readClusterSettings({ ...BASE, ...changes }));
  expect(message).toContain(variable);
  expect(message).not.toContain('hunter2');
});
