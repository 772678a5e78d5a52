import { OpenWhiskApi } from '../../../adapters/openwhisk/api';
import {
  startFakeController,
  type ControllerReply,
  type FakeController,
} from '../../support/servers/fake-controller';
import { refusalOf } from '../../workloads/fixtures';

const ACTION = { kind: 'nodejs:default', code: '//', memoryMb: 256, timeoutMs: 1000, logsMb: 0 };
let controller: FakeController;
let api: OpenWhiskApi;

beforeEach(async () => {
  controller = await startFakeController();
  api = new OpenWhiskApi(controller);
});
afterEach(() => controller.stop());

test("names the key's namespace", async () => {
  expect(await api.namespace()).toBe('guest');
});

test('overwrites an action, and invokes it without blocking', async () => {
  await api.putAction('pack/hello', { ...ACTION, annotations: { kept: 1, gone: undefined } });
  expect(await api.invoke('pack/hello', { n: 1 })).toEqual({
    kind: 'accepted',
    activationId: 'id-2',
  });
  expect(controller.requests).toEqual([
    {
      method: 'PUT',
      path: '/_/actions/pack/hello?overwrite=true',
      body: {
        exec: { kind: 'nodejs:default', code: '//' },
        limits: { memory: 256, timeout: 1000, logs: 0 },
        annotations: [{ key: 'kept', value: 1 }],
        delAnnotations: ['gone'],
      },
    },
    { method: 'POST', path: '/_/actions/pack/hello', body: { n: 1 } },
  ]);
});

test.each<[string, ControllerReply, object]>([
  ['a throttle', [429, { error: 'slow down' }], { kind: 'refused', status: 429 }],
  ['an oversized error page', [503, 'x'.repeat(2 ** 21)], { kind: 'refused', status: 503 }],
  ['an acceptance with no id', [202, {}], { kind: 'no-answer' }],
  ['a dropped connection', undefined, { kind: 'no-answer' }],
])('reports %s and does not retry', async (_, reply, answer) => {
  controller.answer = () => reply;
  expect(await api.invoke('hello', {})).toEqual(answer);
  expect(controller.requests).toHaveLength(1);
});

test('names the variable to mend for a wrong key, but not the key', async () => {
  const stranger = new OpenWhiskApi({ url: controller.url, auth: 'uuid:hunter2' });
  const message = await refusalOf(stranger.namespace());
  expect(message).toContain('WHISKRANK_OPENWHISK_AUTH');
  expect(message).not.toContain('hunter2');
});

test("passes on the controller's reason for refusing an action", async () => {
  controller.answer = () => [400, { error: 'memory\nexceeds the threshold' }];
  expect(await refusalOf(api.putAction('big', ACTION))).toMatch(/big.*400: memory exceeds/);
});

test('tells another service from no service', async () => {
  controller.answer = () => [200, { couchdb: 'Welcome' }];
  expect(await refusalOf(api.namespace())).toContain('not as OpenWhisk does');
  await controller.stop();
  expect(await refusalOf(api.namespace())).toMatch(/cannot reach.*WHISKRANK_OPENWHISK_URL/);
});
