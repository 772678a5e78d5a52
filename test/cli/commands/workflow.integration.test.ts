import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { WatchedCluster } from '../../agent/http/watched-cluster';
import { stage } from '../../core/workflows/fixtures';
import { scratchFolder, whiskrank } from '../../support/cli';
import { anAction } from '../../support/cluster';
import { eventually } from '../../../benchmarks/support/eventually';
import { startChromium } from '../../support/servers/chromium';

jest.setTimeout(180_000);

const folder = scratchFolder();
const FLOW = {
  version: 1,
  name: 'flow',
  targetMs: 60_000,
  stages: [stage('a'), stage('b', ['a'])],
};
let cluster: WatchedCluster, url: string;

const workflow = (...args) =>
  whiskrank(['workflow', ...args], { WHISKRANK_REDIS_URL: cluster.redis.url, WSK_CONFIG_FILE: '' });
const status = async () => (await fetch(`${url}/workflows/flow`)).json();
const refusal = (reason) => ({ code: 1, stdout: '', stderr: expect.stringMatching(reason) });

function apply(declaration) {
  writeFileSync(join(folder, 'flow.yaml'), stringify(declaration));
  return workflow('apply', join(folder, 'flow.yaml'));
}

beforeAll(async () => {
  cluster = await WatchedCluster.start();
  url = await cluster.addAgent({ policy: 'darly' });
});
afterAll(() => cluster.stop());

test('a declared workflow is followed, planned and reported', async () => {
  expect((await apply(FLOW)).stdout).toBe('flow: a target of 60000 ms for a, b\n');
  await eventually(async () => expect((await status()).replicas).toEqual({ a: 1, b: 1 }));
  for (const name of ['a', 'b']) {
    await cluster.place(name, 1, {
      action: anAction(`guest/${name}`),
      lineage: { cause: 'c', transaction: name },
    });
    await cluster.finish(name, 1, { duration: 700 });
  }
  await eventually(async () => expect((await status()).plan).not.toBeNull());
  expect((await status()).runs).toMatchObject([
    { id: 'a', result: 'met', placement: { a: [1], b: [1] } },
  ]);
  expect(await (await fetch(`${url}/metrics`)).text()).toContain(
    'whiskrank_workflow_runs_met_total{workflow="flow"} 1',
  );
});

test('an impossible target is refused, and shown on the page if it is forced', async () => {
  await eventually(async () =>
    expect(await cluster.client.get('whiskrank:checkpoint')).toContain('"name":"guest/b"'),
  );
  expect(await workflow('target', 'flow', '500')).toEqual(refusal(/500 ms is impossible.*--force/));
  expect((await workflow('target', 'flow', '500', '--force')).code).toBe(0);
  const browser = await startChromium();
  try {
    const page = await browser.newPage();
    await page.goto(url);
    await page.locator('#workflows', { hasText: '500 ms is impossible' }).waitFor();
    expect(await page.innerText('#workflows')).toContain('100%');
  } finally {
    await browser.close();
  }
});

test('mistakes get a clear message, and change nothing', async () => {
  const before = await cluster.client.hgetall('whiskrank:workflows');
  expect(await apply({ ...FLOW, stages: [stage('a', ['b']), stage('b', ['a'])] })).toEqual(
    refusal(/cycle: a -> b -> a/),
  );
  expect(await apply({ ...FLOW, name: 'second' })).toEqual(
    refusal(/belongs to the workflow "flow"/),
  );
  expect(await workflow('target', 'flaw', '9000')).toEqual(refusal(/declared are: flow/));
  expect(await cluster.client.hgetall('whiskrank:workflows')).toEqual(before);
});

test('the agent puts back what Redis has lost, but not what was removed', async () => {
  await cluster.client.del('whiskrank:workflows');
  await eventually(async () =>
    expect(await cluster.client.hget('whiskrank:workflows', 'flow')).toContain('guest/b'),
  );
  expect((await workflow('remove', 'flow')).code).toBe(0);
  await eventually(async () => expect((await fetch(`${url}/workflows/flow`)).status).toBe(404));
  expect(JSON.parse((await workflow('list', '--json')).stdout)).toEqual({ workflows: [] });
});
