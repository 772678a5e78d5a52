import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { saveRealRuns } from '../../../live/compare/real-runs-file';
import { swapBack, swapPolicy } from '../../../operations/rollout/swap-policy';
import { scenarioText } from '../../../workloads/scenario-text';
import { scratchFolder, whiskrank } from '../../support/cli';
import { eventually } from '../../../benchmarks/support/eventually';
import { linearModel } from '../../support/linear-model';
import { startAgent } from '../../support/played-controller';
import { runsOn, SMALL_TESTBED } from '../../support/real-runs';
import { startRedis } from '../../support/servers/redis';

const scratch = scratchFolder();
const [good, bad, scenario] = ['good.onnx', 'bad.onnx', 's.yaml'].map((name) =>
  join(scratch, name),
);
const inService = () => agent.dispatcher.policy.name;
let server, agent;

async function promote(...args) {
  const { code, stdout, stderr } = await whiskrank(['promote', ...args, '--json']);
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}

beforeAll(async () => {
  writeFileSync(good, linearModel({ regret: -1 }));
  writeFileSync(bad, linearModel({ regret: 1 }));
  writeFileSync(scenario, scenarioText(SMALL_TESTBED));
  server = await startRedis();
  process.env.WHISKRANK_REDIS_URL = server.url;
  agent = await startAgent(server.url, { WHISKRANK_POLICY: 'random' });
  await eventually(() => expect(agent.ready).toBe(true));
});

afterAll(async () => {
  await agent.stop();
  await server.stop();
  delete process.env.WHISKRANK_REDIS_URL;
});

// They run in order.
test('with no swap so far there is no going back', async () => {
  await expect(swapBack()).rejects.toThrow(/no policy before random/);
});

test('a winner goes into service, and a loser against that does not', async () => {
  const where = ['--scenario', scenario, '--episodes', '10'];
  expect(await promote(good, ...where)).toMatchObject({ code: 0, promoted: true, simulated: true });
  expect(inService()).toBe('good.onnx');
  const lost = await promote(bad, ...where);
  expect(lost).toMatchObject({ code: 2, promoted: false, reference: 'good.onnx (in service)' });
  expect(inService()).toBe('good.onnx');
});

test('going back needs no file, and a second time goes forth again', async () => {
  await swapPolicy('hiku');
  rmSync(good);
  expect((await whiskrank(['swap', '--back'])).stdout).toMatch(/good.onnx is in service/);
  await swapBack();
  expect(inService()).toBe('hiku');
});

test('real runs decide too, if they are of the policy in service', async () => {
  saveRealRuns(scratch, await runsOn(SMALL_TESTBED, [bad, 'whiskrank'], 6));
  expect((await promote('whiskrank', '--runs', scratch)).stderr).toMatch(/holds no runs of hiku/);
  await swapPolicy(bad);
  const verdict = await promote('whiskrank', '--runs', scratch);
  expect(verdict).toMatchObject({ promoted: true, simulated: false, episodes: 6 });
  expect(inService()).toBe('whiskrank');
});

test('a model that loses to a policy that holds is told how to hold too', async () => {
  await swapPolicy('whiskrank-hold');
  writeFileSync(bad, linearModel({ regret: 1 }, { bias: -1 }));
  const { code, stdout } = await whiskrank([
    'promote',
    bad,
    '--scenario',
    scenario,
    '--episodes',
    '5',
  ]);
  expect([code, stdout]).toEqual([2, expect.stringContaining(`promote ${bad}-hold`)]);
});
