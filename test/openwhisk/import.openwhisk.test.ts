import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '../../lib/statistics';
import { deployActions } from '../../live/replay/benchmark-actions';
import { planCalls } from '../../live/replay/plan';
import { connectCluster, fire } from '../../live/replay/replay';
import { readClusterSettings } from '../../adapters/openwhisk/settings';
import { loadScenario } from '../../workloads/load-scenario';
import { openWorkloadSource } from '../../workloads/workload-source';
import { CLI_ARGUMENTS, scratchFolder } from '../support/cli';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';

// One history serves every test.
jest.setTimeout(30 * MINUTE_MS);

const CALLS = 600;
const RAMP_MS = 2 * MINUTE_MS;
const scratch = scratchFolder();
/** A path of the user's own keeps the records, so that a failure can be studied without the cluster. */
const recordsPath = process.env.WHISKRANK_TEST_RECORDS || join(scratch, 'records.json');
let testbed: Testbed;
let variables: Record<string, string>;
let cluster: string[];
let recorded: { meanFctMs: number; coldStartRate: number };
let imported;

async function whiskrank(...args: string[]) {
  const options = {
    environment: { ...testbed.environment, ...variables },
    timeoutMs: 15 * MINUTE_MS,
  };
  return JSON.parse(await run(process.execPath, [...CLI_ARGUMENTS, ...args, '--json'], options));
}

/** The true size of each invoker, as the testbed announces it. */
async function invokerCores(): Promise<number> {
  const log = await testbed.compose(['logs', 'host', 'ready']);
  const [, quota] = /a quota of ([\d.]+) cores/.exec(log) ?? [];
  if (quota) return Number(quota);
  const [, first, last = first] = /have the cores (\d+)(?:-(\d+))?/.exec(log)!;
  return Number(last) - Number(first) + 1;
}

/** The load rises from nothing, or the first start-ups would swamp a small host for good. */
async function sendCalls(): Promise<void> {
  const scenario = await loadScenario('test/openwhisk/import.yaml');
  const steady = planCalls(scenario, await openWorkloadSource(scenario), 1, 1);
  const calls = steady.calls.map((call) => {
    const { atMs } = call;
    return {
      ...call,
      atMs: atMs < RAMP_MS / 2 ? Math.sqrt(2 * atMs * RAMP_MS) : atMs + RAMP_MS / 2,
    };
  });
  const openWhisk = await connectCluster(await readClusterSettings(variables));
  const scale = { cores: 1, timeScale: 1, workScale: 1, maxThreads: 1 };
  await deployActions(openWhisk.api, scenario.functions, scale);
  await fire(openWhisk, { ...steady, calls }, { timeScale: 1, patienceMs: 2 * MINUTE_MS }, say);
}

/** Worked out from CouchDB's own answer, and not by the code under test. */
async function exportRecords() {
  const { WHISKRANK_COUCHDB_URL, WHISKRANK_COUCHDB_USER, WHISKRANK_COUCHDB_PASSWORD } = variables;
  const login = btoa(`${WHISKRANK_COUCHDB_USER}:${WHISKRANK_COUCHDB_PASSWORD}`);
  const response = await fetch(
    `${WHISKRANK_COUCHDB_URL}/whisk_activations/_all_docs?include_docs=true`,
    { headers: { authorization: `Basic ${login}` }, signal: AbortSignal.timeout(MINUTE_MS) },
  );
  const text = await response.text();
  writeFileSync(recordsPath, text);
  const calls = JSON.parse(text)
    .rows.filter(({ doc }) => doc.namespace === 'guest')
    .map(({ doc }) => {
      const notes = Object.fromEntries(doc.annotations.map(({ key, value }) => [key, value]));
      return { fctMs: notes.waitTime + doc.duration, cold: 'initTime' in notes };
    });
  expect(calls).toHaveLength(CALLS);
  return {
    meanFctMs: mean(calls.map(({ fctMs }) => fctMs)),
    coldStartRate: mean(calls.map(({ cold }) => Number(cold))),
  };
}

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({ WHISKRANK_BALANCER: 'stock' });
  await testbed.start();
  variables = await testbed.replayVariables();
  cluster = ['--invokers', '4', '--memory-mb', '1024', '--cores', `${await invokerCores()}`];
  say('Recording five minutes of calls');
  await sendCalls();
  recorded = await exportRecords();
  imported = await whiskrank('import', ...cluster, '--out', join(scratch, 'imported'));
});

afterAll(() => testbed?.destroy());

test('the history replays within 25 % of its mean and 3 points of its cold starts', async () => {
  const { policies, replay } = await whiskrank(
    ...['evaluate', '--scenario', imported.scenario, '--policy', 'hashing'],
  );
  const [{ calls, meanFctMs, coldStartRate }] = policies;
  say(JSON.stringify(replay));
  expect(calls).toBe(CALLS);
  expect(Math.abs(meanFctMs / recorded.meanFctMs - 1)).toBeLessThanOrEqual(0.25);
  expect(Math.abs(coldStartRate - recorded.coldStartRate)).toBeLessThanOrEqual(0.03);
  expect(replay.recorded.meanFctMs).toBeCloseTo(recorded.meanFctMs, 0);
  expect(replay.withheld).toBeNull();
});

test('an action that waits is told from one that computes', async () => {
  const { functions } = await loadScenario(imported.scenario);
  const threadsOf = (name) => functions.find(({ action }) => action.endsWith(name)).threads;
  expect(threadsOf('waits-3')).toBeLessThan(0.2);
  expect(threadsOf('computes-3')).toBeGreaterThanOrEqual(0.2);
});

test("a file of the database's records gives the same import", async () => {
  const fromFile = await whiskrank(
    'import',
    recordsPath,
    ...cluster,
    '--out',
    join(scratch, 'file'),
  );
  expect(fromFile.replay).toEqual(imported.replay);
});
