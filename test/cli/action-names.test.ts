import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { readWorkflow } from '../../operations/workflows/declare-workflows';
import { KeyNamespace } from '../../adapters/openwhisk/key-namespace';
import { pathsOf } from '../../operations/profile/profile-actions';
import { actionsOf } from '../../core/workflows/workflow';
import { scratchFolder } from '../support/cli';
import { startFakeController, type FakeController } from '../support/servers/fake-controller';

const path = join(scratchFolder(), 'workflow.yaml');
let controller: FakeController;

const aKey = () =>
  new KeyNamespace({
    WHISKRANK_OPENWHISK_URL: controller.url,
    WHISKRANK_OPENWHISK_AUTH: controller.auth,
  });
const noKey = () => new KeyNamespace({ WSK_CONFIG_FILE: '' });

async function actionsRead(key, actions, driver = undefined) {
  const stages = actions.map((action, index) => ({ name: `s${index}`, action }));
  writeFileSync(path, stringify({ version: 1, name: 'w', targetMs: 5000, driver, stages }));
  return actionsOf(await readWorkflow(path, key));
}

beforeEach(async () => {
  controller = await startFakeController();
  controller.answer = (request) => {
    if (request.path === '') return [200, ['acme']];
    return request.path === '/_/actions/shop/pay?code=false' ? [200, {}] : [404, {}];
  };
});
afterEach(() => controller.stop());

test("a workflow's actions get the key's namespace where they name none", async () => {
  const key = aKey();
  expect(await actionsRead(key, ['/_/hello', 'bye', 'shop/pay', 'acme/a'], '_/shop/run')).toEqual([
    ...['acme/hello', 'acme/bye', 'acme/shop/pay', 'acme/a', 'acme/shop/run'],
  ]);
  expect(key.notices).toEqual([]);
});

test('full names need no OpenWhisk', async () => {
  expect(await actionsRead(aKey(), ['/guest/a', 'guest/p/b'])).toEqual(['guest/a', 'guest/p/b']);
  expect(controller.requests).toEqual([]);
});

test.each([aKey, noKey])('NAMESPACE/ACTION keeps its meaning, with a notice: %#', async (open) => {
  const key = open();
  expect(await actionsRead(key, ['guest/a', 'guest/b'])).toEqual(['guest/a', 'guest/b']);
  expect(key.notices).toEqual([expect.stringContaining('"guest" is taken for a namespace')]);
});

test.each([
  [noKey, ['/_/hello'], /workflow.yaml: "\/_\/hello" needs the namespace.*as in \/guest\/hello/],
  [aKey, ['hello', '/acme/hello'], /acme\/hello is named twice/],
  [aKey, ['/hello'], /is no action's name/],
])('a workflow that could never match is refused: %#', async (open, actions, reason) => {
  await expect(actionsRead(open(), actions)).rejects.toThrow(reason);
});

test("profile measures each action once, however it is spelt, and only the key's own", async () => {
  const api = new OpenWhiskApi(controller);
  const names = ['hello', '/acme/hello', '/_/hello', 'shop/pay', 'acme/shop/pay'];
  expect(await pathsOf(api, names)).toEqual(['hello', 'shop/pay']);
  await expect(pathsOf(api, ['/guest/hello'])).rejects.toThrow("not in the key's namespace, acme");
});
