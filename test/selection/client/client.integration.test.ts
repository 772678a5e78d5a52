import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { freePort } from '../../../adapters/network/free-ports';
import { scratchFolder, whiskrank } from '../../support/cli';
import { aModel, keyOf } from '../../../benchmarks/support/servers/model-controller';
import { ACCURATE, useStack } from '../service/stack';

const scratch = scratchFolder();
const stack = useStack();

const invocations = () => stack.controller.requests.filter((line) => line.startsWith('POST'));

function run(...args) {
  return whiskrank(args, {
    WHISKRANK_SELECTOR_URL: stack.url,
    WHISKRANK_OPENWHISK_URL: stack.controller.url,
    WHISKRANK_OPENWHISK_AUTH: keyOf('guest'),
  });
}

test('one call selects, invokes and reports the confidence', async () => {
  stack.namespaces.guest['a b@c'] = aModel(1);
  const result = { confidence: 0.25 };
  const answer = await stack.client().ask(ACCURATE, result);
  expect(answer).toMatchObject({ action: '/guest/a b@c', result, reported: true, cold: false });
  expect((await stack.client().variants()).variants[0].meanConfidence).toBe(0.25);
});

test('a favourite that was deleted a moment ago is replaced within the call', async () => {
  await stack.client().ask(ACCURATE);
  delete stack.namespaces.guest['models/large'];
  expect((await stack.client().ask(ACCURATE)).action).toBe('/guest/small');
});

test('a call that failed is reported, and is not made again', async () => {
  stack.namespaces.guest['models/large'] = { ...aModel(0.9), result: { error: 'no image' } };
  await expect(stack.client().ask(ACCURATE)).rejects.toMatchObject({
    reason: 'action-failed',
    message: expect.stringContaining('no image'),
  });
  expect(invocations()).toHaveLength(1);
  expect((await stack.client().ask(ACCURATE)).action).toBe('/guest/small');
});

test('a variant that OpenWhisk will not run loses its traffic', async () => {
  stack.namespaces.guest['models/large'] = { ...aModel(0.9), refusedWith: 403 };
  await expect(stack.client().ask(ACCURATE)).rejects.toMatchObject({ reason: 'not-run' });
  expect((await stack.client().ask(ACCURATE)).action).toBe('/guest/small');
});

test('an unreachable server is named, and no key is shown', async () => {
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const reasonWith = (options) =>
    stack
      .client('guest', options)
      .ask(ACCURATE)
      .catch((error) => inspect(error));
  expect(await reasonWith({ selectorUrl: nowhere })).toMatch(/no selector answers.*ECONNREFUSED/);
  expect(await reasonWith({ openWhiskUrl: nowhere })).toMatch(/gave no result.*ECONNREFUSED/);
  expect(inspect(stack.client(), { showHidden: true })).not.toMatch(/s3cret|Basic/);
});

test('ask sends its parameters, and variants shows what was learned', async () => {
  const [photo, more] = ['photo.jpg', 'more.json'].map((name) => join(scratch, name));
  writeFileSync(photo, Buffer.from([255, 216, 0]));
  writeFileSync(more, '\uFEFF{"top": 1, "kept": true}');
  const parameters = ['--file', `image=${photo}`, '-P', more, '-p', 'top=5', '-p', 'note=a=b'];
  const { stdout, stderr } = await run('ask', 'classify', '--accuracy', '1', ...parameters);
  expect(JSON.parse(stdout)).toEqual({ image: '/9gA', top: 5, kept: true, note: 'a=b' });
  expect(stderr).toMatch(/^\/guest\/models\/large: \d+ ms/);
  expect((await run('variants')).stdout).toMatch(/\/guest\/models\/large.*classify.*0\.9/);
});

test.each([
  [['translate'], 'no variant has the task "translate"; on offer: "classify"'],
  [['classify', '--latency', '70'], 'give one weight from 0 to 1'],
  [['classify', '--file', 'image=missing.jpg'], 'missing.jpg: no such file'],
])('ask %j is refused', async (args, message) => {
  const stderr = expect.stringContaining(message);
  expect(await run('ask', ...args)).toMatchObject({ code: 1, stdout: '', stderr });
});
