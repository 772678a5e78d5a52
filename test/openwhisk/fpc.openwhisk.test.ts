import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../adapters/network/free-ports';
import { eventually } from '../../benchmarks/support/eventually';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { CLI_ARGUMENTS, scratchFolder } from '../support/cli';
import { checkRequirements } from './requirements';

// One cluster serves every test. They run in order.
jest.setTimeout(30 * MINUTE_MS);

const scratch = scratchFolder();
let testbed: Testbed;

async function compare(scenario: string, out: string, policies: string, ...more: string[]) {
  const args = ['compare', '--compose', '--scenario', scenario, '--policy', policies, ...more];
  const options = { environment: testbed.environment, timeoutMs: 25 * MINUTE_MS };
  await run(process.execPath, [...CLI_ARGUMENTS, ...args, '--out', join(scratch, out)], options);
  return JSON.parse(readFileSync(join(scratch, out, 'runs.json'), 'utf8')).runs;
}

const pausedServices = () => testbed.compose(['ps', '--services', '--status', 'paused']);

beforeAll(async () => {
  await checkRequirements('openwhisk/scheduler:ef725a6', 'quay.io/coreos/etcd:v3.4.16');
  testbed = await Testbed.create({
    COMPOSE_PROFILES: 'fpc',
    WHISKRANK_FPC_API_PORT: String((await freePorts(1))[0]),
    WHISKRANK_INVOKERS: '2',
    WHISKRANK_MAX_ACTION_MB: '1024',
    WHISKRANK_STEM_CELLS: '1x256',
  });
  await testbed.start();
});

afterAll(() => testbed?.destroy());

test('compare runs FPC and a rule on the same calls, and pauses the other cluster', async () => {
  const comparing = compare('test/openwhisk/fpc.yaml', 'both', 'fpc,hiku', '--episodes', '1');
  const awaitPaused = (services) =>
    eventually(async () => {
      expect((await pausedServices()).trim().split('\n').sort()).toEqual(services);
    }, 10 * MINUTE_MS);
  await Promise.race([awaitPaused(['collector', 'controller', 'invoker']), comparing]);
  await Promise.all([
    awaitPaused(['etcd', 'fpc-controller', 'fpc-invoker', 'fpc-scheduler']),
    comparing,
  ]);
  const runs = await comparing;
  expect((await pausedServices()).trim()).toBe('');

  expect(runs.map(({ policy, failedAttempts }) => [policy, failedAttempts])).toEqual([
    ['fpc', 0],
    ['hiku', 0],
  ]);
  const [fpc, hiku] = runs.map(({ warmUpCalls, calls }) => [...warmUpCalls, ...calls]);
  const work = (calls) => calls.map((call) => [call.functionName, call.arrivedMs, call.runFactor]);
  expect(work(fpc)).toEqual(work(hiku));
  const schedulerLog = await testbed.compose(['logs', 'fpc-scheduler']);
  expect(fpc.filter(({ callId }) => !schedulerLog.includes(callId))).toEqual([]);
  expect(hiku.filter(({ callId }) => schedulerLog.includes(callId))).toEqual([]);
  for (const { warmUpCalls, calls } of runs) {
    expect(calls).toHaveLength(15);
    expect(warmUpCalls[0].cold).toBe(true);
    expect(calls.filter(({ invoker, failure }) => failure || invoker < 0)).toEqual([]);
    const overran = calls.filter(({ isActionError }) => isActionError);
    expect(new Set(overran.map(({ functionName }) => functionName))).toEqual(new Set(['overruns']));
  }
});

test('a run in which an invoker of FPC dies is repeated', async () => {
  const comparing = compare('test/openwhisk/fpc.yaml', 'killed', 'fpc', '--episodes', '1');
  await eventually(async () => expect(await pausedServices()).toMatch('collector'), 5 * MINUTE_MS);
  await run('docker', ['kill', `${testbed.environment.COMPOSE_PROJECT_NAME}-fpc-invoker-1`]);
  const [{ failedAttempts, calls }] = await comparing;
  expect(failedAttempts).toBe(1);
  expect(calls.filter(({ failure }) => failure)).toEqual([]);
});

test('FPC is refused once it is stopped', async () => {
  await testbed.compose(['stop', 'fpc-scheduler']);
  await expect(compare('test/openwhisk/fpc.yaml', 'stopped', 'fpc')).rejects.toThrow(
    /FPC is not running/,
  );
});
