import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { loadScenario } from '../../workloads/load-scenario';
import { CLI_ARGUMENTS, scratchFolder } from '../support/cli';
import { someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { startRedis } from '../support/servers/redis';
import { placements } from '../../benchmarks/support/testbed/observers';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';

// One cluster serves every test. They run in order.
jest.setTimeout(30 * MINUTE_MS);

const SCENARIO = ['--scenario', 'test/openwhisk/live.yaml'];
const scratch = scratchFolder();
const [trained, compared] = [join(scratch, 'trained'), join(scratch, 'compared')];
const TRAIN = ['train', '--live', ...SCENARIO, '--model', 'untrained', '--out', trained];
const KEPT = 'whiskrank-hold+whiskrank-prepare';
const COMPARE = [
  'compare',
  '--compose',
  ...SCENARIO,
  '--policy',
  `stock,${KEPT}`,
  '--out',
  compared,
];
let testbed: Testbed;

async function whiskrank(args: string[], variables = {}) {
  const options = {
    environment: { ...testbed.environment, ...variables },
    timeoutMs: 25 * MINUTE_MS,
  };
  return JSON.parse(await run(process.execPath, [...CLI_ARGUMENTS, ...args, '--json'], options));
}

function episodeLog() {
  const lines = readFileSync(join(trained, 'episodes.jsonl'), 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({ WHISKRANK_INVOKER_MEMORY_MB: '512' });
  await testbed.start();
});

afterAll(() => testbed?.destroy());

test('ten live episodes run through a kill, a resume and the loss of the agent', async () => {
  const args = [...TRAIN, '--compose', '--episodes', '10'];
  const options = { env: testbed.environment, stdio: ['ignore', 'ignore', 'inherit'] };
  const first = spawn(process.execPath, [...CLI_ARGUMENTS, ...args], options);
  const episodes = (count) =>
    eventually(() => expect(episodeLog().length).toBeGreaterThanOrEqual(count), 10 * MINUTE_MS);
  await episodes(3).finally(() => first.kill('SIGKILL'));
  await once(first, 'exit');
  const before = episodeLog().slice(0, 2);

  const resumed = whiskrank([...args, '--resume']);
  await episodes(4);
  await expect(whiskrank(COMPARE)).rejects.toThrow(/is using this testbed/);
  await testbed.compose(['kill', 'agent']);
  expect(await resumed).toMatchObject({ episodes: 10, failedEpisodes: 1 });
  const log = episodeLog();
  expect(log.map(({ episode }) => episode)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect(log.slice(0, 2)).toEqual(before);
  expect(log[9].logs.usable).toBeGreaterThan(40);
  expect((await resolvePolicy(join(trained, 'model.onnx'))).model).toBeDefined();
  expect((await testbed.agentStatus()).policy).toBe('whiskrank-hold');
});

test("a command of the user's own resets any other cluster", async () => {
  const mark = join(scratch, 'resets');
  const variables = {
    ...(await testbed.replayVariables()),
    WHISKRANK_REDIS_URL: `redis://${testbed.address('REDIS')}`,
  };
  const args = ['--reset-command', `echo reset >> '${mark}'`, '--episodes', '11', '--resume'];
  expect((await whiskrank([...TRAIN, ...args], variables)).episodes).toBe(11);
  // One before the warm-up, and one before the episode.
  expect(readFileSync(mark, 'utf8')).toBe('reset\nreset\n');
});

test("another cluster's Redis is refused before any swap", async () => {
  const redis = await startRedis();
  const controller = await new PlayedController(redis.url).connect(someInvokers(4));
  const agent = await startAgent(redis.url);
  try {
    await eventually(() => expect(agent.ready).toBe(true));
    const variables = { ...(await testbed.replayVariables()), WHISKRANK_REDIS_URL: redis.url };
    const args = [...TRAIN, '--reset-command', 'true', '--episodes', '12', '--resume'];
    await expect(whiskrank(args, variables)).rejects.toThrow(/does not report to this Redis/);
    expect(agent.swaps.verdict).toBeNull();
  } finally {
    controller.close();
    await agent.stop();
    await redis.stop();
  }
});

test('a comparison runs stock without the plugin, from cold, and can be extended', async () => {
  await whiskrank([...COMPARE, '--episodes', '1']);
  const result = await whiskrank([...COMPARE, '--episodes', '2', '--resume']);
  expect(result).toMatchObject({ simulated: false, episodes: 2, reference: 'stock' });
  expect(readFileSync(result.report, 'utf8')).toContain('Measured on real OpenWhisk');

  const { runs } = JSON.parse(readFileSync(join(compared, 'runs.json'), 'utf8'));
  expect(runs.map(({ policy }) => policy)).toEqual(['stock', KEPT, KEPT, 'stock']);
  const log = await testbed.compose(['logs', 'invoker']);
  expect(log).toContain('the keeper whiskrank-prepare keeps the containers');
  const work = ({ calls }) =>
    calls.map((call) => [call.functionName, call.arrivedMs, call.runFactor]);
  expect(work(runs[0])).toEqual(work(runs[1]));
  const placed = await placements(testbed);
  for (const { policy, calls } of runs) {
    expect(calls.filter(({ callId }) => placed.has(callId) === (policy === 'stock'))).toEqual([]);
    expect(calls[0].cold).toBe(true);
  }
  expect(await run('docker', ['ps', '--all', '--quiet', '--filter', 'name=stock-controller'])).toBe(
    '',
  );
});

test('its runs calibrate a scenario', async () => {
  const { scenario, overheads } = await whiskrank([
    'calibrate',
    '--runs',
    compared,
    '--out',
    join(scratch, 's.yaml'),
  ]);
  expect((await loadScenario(scenario)).functions[0].createMs).toBe(overheads.createMs);
});

test("the cluster's own history is imported", async () => {
  const result = await whiskrank(
    ['import', '--out', join(scratch, 'imported')],
    await testbed.replayVariables(),
  );
  expect(result.leftOut.healthTests).toBeGreaterThan(0);
  const { functions } = await loadScenario(result.scenario);
  const sleeps = functions.find(({ name }) => name.startsWith('guest.whiskrank.sleeps'));
  expect(sleeps.memoryMb).toBe(256);
  expect(sleeps.runMs).toBeGreaterThan(450);
});
