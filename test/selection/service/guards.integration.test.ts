import { eventually } from '../../../benchmarks/support/eventually';
import { getWithHeaders } from '../../support/get-with-headers';
import { aModel, keyOf } from '../../../benchmarks/support/servers/model-controller';
import { ACCURATE, QUICK, useStack } from './stack';

const stack = useStack();

async function post(body, key = keyOf('guest'), route = '/v1/select') {
  const headers = key ? { authorization: `Basic ${btoa(key)}` } : {};
  const response = await fetch(stack.url + route, { method: 'POST', headers, body });
  return { status: response.status, ...(await response.json()) };
}

test("one namespace can neither see nor skew another's variants", async () => {
  stack.namespaces.guest.secret = aModel(0.9, { 'whiskrank-task': 'secret-task' });
  stack.namespaces.other.small = aModel(0.6);
  const [guest, other] = [stack.client(), stack.client('other')];
  await stack.teach(5, ACCURATE);
  await stack.teach(5, QUICK);
  const before = await guest.variants();

  const { variants } = await other.variants();
  expect(variants.map(({ action }) => action)).toEqual(['/other/small', '/other/theirs']);
  await expect(other.select({ task: 'secret-task' })).rejects.toThrow(/on offer: "classify"$/);
  const slander = { latencyMs: 60_000, runMs: 1, cold: false, confidence: 0 };
  const { selectionId } = await guest.select(QUICK);
  await expect(other.report({ selectionId, ...slander })).rejects.toThrow('no such selection');
  for (let call = 0; call < 20; call++) {
    await other.report({ selectionId: (await other.select(QUICK)).selectionId, ...slander });
  }

  expect(await guest.variants()).toEqual(before);
  await guest.report({ selectionId, latencyMs: 0, outcome: 'not-run' });
  await expect(guest.report({ selectionId, ...slander })).rejects.toThrow('no such selection');
  expect(await stack.teach(1, QUICK)).toBe('/guest/small');
});

test('a key is checked through the controller once, kept nowhere, and can be revoked', async () => {
  await Promise.all([1, 2, 3].map(() => stack.teach(3, QUICK)));
  expect(stack.controller.requests.filter((line) => line.endsWith('/namespaces'))).toHaveLength(1);
  for (const key of ['', 'guest-uuid:s3cret-but-wrong']) {
    expect(await post('{}', key)).toMatchObject({ status: 401, reason: 'bad-key' });
  }
  delete stack.namespaces.guest;
  await eventually(async () => expect((await post('{}')).status).toBe(401));
  const saved = JSON.stringify(await stack.redis.hgetall('whiskrank:variants:guest'));
  expect(saved).toContain('guest/small');
  expect(saved + stack.log).not.toMatch(new RegExp(`s3cret|${btoa(keyOf('guest'))}`));
});

test.each([
  ['not JSON', 400, 'not JSON'],
  ['{}', 400, 'task'],
  ['{"task":"classify","weights":{"latency":0}}', 400, 'give one a weight above 0'],
  ['{"task":"classify","weights":{"speed":1}}', 400, 'speed'],
  ['{"task":"classify","size":-1}', 400, 'size'],
  ['{"task":"classify","__proto__":{}}', 400, '__proto__'],
  [JSON.stringify({ task: 'x'.repeat(5000) }), 413, 'at most 4096 bytes'],
])('the body %# is refused with its cause', async (body, status, text) => {
  expect(await post(body)).toMatchObject({ status, error: expect.stringContaining(text) });
});

test.each(['application/x-www-form-urlencoded', 'json'])(
  'a body is read as JSON under the Content-Type %s',
  async (type) => {
    const headers = { authorization: `Basic ${btoa(keyOf('guest'))}`, 'content-type': type };
    const body = JSON.stringify(QUICK);
    const response = await fetch(`${stack.url}/v1/select`, { method: 'POST', headers, body });
    expect(response.status).toBe(200);
    expect(response.headers.get('cache-control')).toBe('no-store');
  },
);

test('the route and the key are checked before the body is read', async () => {
  const tooLarge = 'x'.repeat(5000);
  expect(await post(tooLarge, '')).toMatchObject({ status: 401, reason: 'bad-key' });
  for (const route of ['/v1/other', '/%zz']) {
    expect(await post(tooLarge, '', route)).toMatchObject({ status: 404, reason: 'no-route' });
  }
  expect((await stack.status()).refused).toEqual({ 'bad-key': 1, 'no-route': 2 });
});

test('no match names the criterion, and an action that was left out', async () => {
  stack.namespaces.guest.typo = aModel('high');
  expect(await post('{"task":"classify","minAccuracy":0.99}')).toEqual({
    status: 404,
    reason: 'no-match',
    criterion: 'minAccuracy',
    error: expect.stringMatching(/best stated is 0.9 .*typo is left out.*whiskrank-accuracy/),
  });
});

test("a namespace's flood is refused, and spares the others and the controller", async () => {
  await stack.restart({ WHISKRANK_SELECTOR_RATE: '2' });
  const body = JSON.stringify(QUICK);
  const replies = await Promise.all(Array.from({ length: 60 }, () => post(body)));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200, 429]));
  expect((await post(body, keyOf('other'))).status).toBe(200);
  expect(stack.controller.requests.length).toBeLessThan(12);
});

test('a flood of wrong keys does not all reach the controller, or lock out a known caller', async () => {
  await stack.teach(1, QUICK);
  const replies = await Promise.all(Array.from({ length: 150 }, (_, at) => post('{}', `a:${at}`)));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([401, 429]));
  expect(stack.controller.requests.length).toBeLessThan(150);
  await stack.teach(1, QUICK);
});

test("without the controller, a caller is told so but not the controller's address", async () => {
  await stack.controller.stop();
  const error = "OpenWhisk's controller did not answer";
  expect(await post('{}')).toEqual({ status: 502, reason: 'no-controller', error });
  expect(stack.log).toContain(stack.controller.url);
});

test('while no listing can be had, the last catalogue serves, and that is counted', async () => {
  await stack.teach(1, ACCURATE);
  await stack.controller.stop();
  await eventually(async () => {
    expect(await stack.teach(1, ACCURATE)).toBe('/guest/models/large');
    expect((await stack.status()).fallbacks['old-catalogue']).toBeGreaterThan(0);
  }, 8000);
});

test('a wrong key that is tried again and again is checked once', async () => {
  for (let tries = 0; tries < 2; tries++) expect((await post('{}', 'stale:key')).status).toBe(401);
  expect(stack.controller.requests).toHaveLength(1);
});

test('every route of the OpenAPI description is served, and needs a key where it says so', async () => {
  const { paths } = await (await fetch(`${stack.url}/openapi.json`)).json();
  expect(Object.keys(paths)).toEqual(['/v1/select', '/v1/feedback', '/v1/variants', '/status']);
  for (const [path, operations] of Object.entries(paths)) {
    const [[method, { security }]] = Object.entries(operations);
    expect((await fetch(stack.url + path, { method })).status).toBe(security ? 200 : 401);
  }
  expect((await post('{}', '', '/v1/other')).status).toBe(404);
});

test('under a foreign Host, as under any, only a key shows a name', async () => {
  await stack.teach(2, { task: 'classify' });
  const get = (path, ...headers) =>
    getWithHeaders(stack.service.port, path, 'Host: rebind.example', ...headers);
  const names = /guest|small|large"|classify/;
  for (const path of ['/v1/variants', '/status', '/']) {
    expect((await get(path)).body).not.toMatch(names);
  }
  const key = `Authorization: Basic ${btoa(keyOf('guest'))}`;
  expect((await get('/v1/variants', key)).body).toMatch(names);
});
