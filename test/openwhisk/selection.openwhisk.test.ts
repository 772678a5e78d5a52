import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { percentile } from '../../lib/statistics';
import { SelectorClient } from '../../selection/client/client';
import { CLI_ARGUMENTS, scratchFolder } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import { redisTrafficDuring } from '../../benchmarks/support/testbed/observers';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { Wsk } from '../../benchmarks/support/testbed/wsk';

// One cluster serves every test, and they run in order.
jest.setTimeout(20 * MINUTE_MS);

const TASK = 'image-classification';
const [SMALL, LARGE] = ['/guest/classify/resnet18', '/guest/classify/resnet50'];
const CALLS_A_PHASE = 40;
const OTHER_KEY = `${crypto.randomUUID()}:${'k'.repeat(64)}`;

const folder = scratchFolder();
const photo = join(folder, 'photo.jpg');
const wsk = new Wsk(folder);
let testbed: Testbed, variables, client: SelectorClient, image: string;

function clientOf(auth: string): SelectorClient {
  const selectorUrl = `http://${testbed.address('SELECTOR')}`;
  return new SelectorClient({ selectorUrl, openWhiskUrl: variables.WHISKRANK_OPENWHISK_URL, auth });
}

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: 'whiskrank-selection',
    WHISKRANK_INVOKERS: '2',
    WHISKRANK_INVOKER_MEMORY_MB: '2048',
  });
  await testbed.start();
  variables = await testbed.replayVariables();
  const { WHISKRANK_OPENWHISK_URL: url, WHISKRANK_OPENWHISK_AUTH: auth } = variables;
  await wsk.run('property', 'set', '--apihost', url, '--auth', auth);
  const environment = { ...process.env, WSK_CONFIG_FILE: join(folder, 'wskprops') };
  await run('examples/classify/deploy.sh', [], { environment, timeoutMs: 15 * MINUTE_MS });
  client = clientOf(auth);
  const jpeg = await import('jpeg-js');
  const data = Buffer.alloc(4 * 256 * 256).map((_, at) => at % 251);
  writeFileSync(photo, jpeg.encode({ data, width: 256, height: 256 }).data);
  image = readFileSync(photo, 'base64');
});
afterAll(() => testbed?.destroy());

/** Of the phase's second half, by when the selector has settled. */
async function phase(latency: number) {
  const answers = [];
  while (answers.length < CALLS_A_PHASE) {
    const weights = { latency, accuracy: 1 - latency };
    answers.push(await client.ask({ task: TASK, weights }, { image }));
  }
  const settled = answers.slice(CALLS_A_PHASE / 2);
  const medianMs = percentile(
    settled.map(({ latencyMs }) => latencyMs),
    0.5,
  );
  const smallShare = settled.filter(({ action }) => action === SMALL).length / settled.length;
  const order = answers.map(
    ({ action, cold }) => (action === SMALL ? 's' : 'L') + (cold ? '*' : ''),
  );
  say(`latency weight ${latency}: median ${Math.round(medianMs)} ms, ${order.join('')}`);
  expect(answers.every(({ reported, result }) => reported && result.classIndex >= 0)).toBe(true);
  return { medianMs, smallShare };
}

test('moving the weights moves the traffic between two ONNX models, and its latency', async () => {
  const [accurate, quick, again] = [await phase(0), await phase(1), await phase(0)];
  expect(quick.smallShare).toBeGreaterThanOrEqual(0.9);
  for (const { smallShare, medianMs } of [accurate, again]) {
    expect(smallShare).toBeLessThanOrEqual(0.1);
    expect(quick.medianMs).toBeLessThan(0.8 * medianMs);
  }
});

test("the command needs only wsk's properties, and no key reaches Redis or the log", async () => {
  const environment = {
    PATH: process.env.PATH,
    WSK_CONFIG_FILE: join(folder, 'wskprops'),
    WHISKRANK_SELECTOR_URL: `http://${testbed.address('SELECTOR')}`,
  };
  const ask = ['ask', TASK, '--accuracy', '1', '--file', `image=${photo}`, '--json'];
  const traffic = await redisTrafficDuring(testbed, async () => {
    const args = [...CLI_ARGUMENTS, ...ask];
    expect(JSON.parse(await run(process.execPath, args, { environment })).action).toBe(LARGE);
    await testbed.compose(['restart', 'selector']);
  });
  expect(traffic).toContain('whiskrank:variants:guest');
  const [, secret] = variables.WHISKRANK_OPENWHISK_AUTH.split(':');
  expect(traffic + (await testbed.compose(['logs', 'selector']))).not.toContain(secret);
});

test('what was learned has survived that restart', async () => {
  const [small, large] = (await eventually(() => client.variants())).variants;
  say(JSON.stringify([small, large]));
  expect(small.meanMs).toBeLessThan(large.meanMs);
  expect(small.networkMs.default).toBeGreaterThan(0);
});

test('an action carries the client, and asks with its own key', async () => {
  await run('npm', ['run', 'build'], { timeoutMs: 5 * MINUTE_MS });
  copyFileSync(require.resolve('whiskrank/client'), join(folder, 'client.js'));
  const code = `const { SelectorClient } = require('./client.js');
    const client = new SelectorClient({ selectorUrl: 'http://selector:9465' });
    exports.main = ({ image }) => client.ask({ task: '${TASK}', minAccuracy: 0.8 }, { image });`;
  writeFileSync(join(folder, 'index.js'), code);
  const zip = join(folder, 'asker.zip');
  await run('zip', ['-j', zip, join(folder, 'index.js'), join(folder, 'client.js')]);
  const options = ['--kind', 'nodejs:20', '-a', 'provide-api-key', 'true', '-p', 'image', image];
  await wsk.run('action', 'create', 'asker', zip, ...options);
  const { response } = await wsk.invoke('asker');
  expect(response.result).toMatchObject({ action: LARGE, reported: true });
});

test('another namespace sees none of it, though the package is shared, and skews nothing', async () => {
  const [uuid, key] = OTHER_KEY.split(':');
  const login = btoa(`${variables.WHISKRANK_COUCHDB_USER}:${variables.WHISKRANK_COUCHDB_PASSWORD}`);
  await fetch(`${variables.WHISKRANK_COUCHDB_URL}/whisk_subjects/stranger`, {
    method: 'PUT',
    headers: { authorization: `Basic ${login}` },
    body: JSON.stringify({ subject: 'stranger', namespaces: [{ name: 'stranger', uuid, key }] }),
  });
  await wsk.run('package', 'update', 'classify', '--shared', 'yes');
  const other = clientOf(OTHER_KEY);
  const before = await client.variants();
  expect(await eventually(() => other.variants())).toEqual({ variants: [], ignored: [] });
  await expect(other.select({ task: TASK })).rejects.toMatchObject({ criterion: 'task' });
  const { selectionId } = await client.select({ task: TASK });
  await expect(other.report({ selectionId, latencyMs: 1e6 })).rejects.toThrow('no such selection');
  await expect(clientOf(`${uuid}:${'x'.repeat(64)}`).variants()).rejects.toThrow('refused the key');
  expect(await client.variants()).toEqual(before);
});

test('a confidence in a result outweighs the annotation, in a catalogue of two pages', async () => {
  const create = (name, stated, confidence) =>
    fetch(`${variables.WHISKRANK_OPENWHISK_URL}/api/v1/namespaces/_/actions/${name}`, {
      method: 'PUT',
      headers: {
        authorization: `Basic ${btoa(variables.WHISKRANK_OPENWHISK_AUTH)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({
        exec: { kind: 'nodejs:20', code: `const main = () => ({ confidence: ${confidence} });` },
        annotations: [
          { key: 'whiskrank-task', value: confidence ? 'guess' : 'filler' },
          { key: 'whiskrank-accuracy', value: stated },
        ],
      }),
    });
  await Promise.all([create('boastful', 0.99, 0.3), create('modest', 0.6, 0.7)]);
  for (let index = 0; index < 220; index++) await create(`filler${index}`, 0.5, 0);
  await eventually(async () => expect((await client.variants()).variants).toHaveLength(224));
  const actions = [];
  while (actions.length < 10) {
    actions.push((await client.ask({ task: 'guess', weights: { accuracy: 1 } })).action);
  }
  expect([actions[0], actions.at(-1)]).toEqual(['/guest/boastful', '/guest/modest']);
});

test('deleting the favourite moves the traffic, with no failed call', async () => {
  const ask = () => client.ask({ task: TASK, weights: { accuracy: 1 } }, { image });
  expect((await ask()).action).toBe(LARGE);
  await wsk.run('action', 'delete', LARGE);
  for (let call = 0; call < 5; call++) expect((await ask()).action).toBe(SMALL);
});
