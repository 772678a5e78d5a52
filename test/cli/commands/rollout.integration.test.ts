import { Redis } from 'ioredis';
import { whiskrank } from '../../support/cli';
import { eventually } from '../../../benchmarks/support/eventually';
import { reportAsPlugin } from '../../support/reports';
import { startFakeController } from '../../support/servers/fake-controller';
import { startRedis } from '../../support/servers/redis';

let server, redis;
const stops = [];

const rollout = (...args) =>
  whiskrank(['rollout', ...args], { WHISKRANK_REDIS_URL: server.url, WSK_CONFIG_FILE: '' });
const stored = async () => JSON.parse(await redis.get('whiskrank:rollout'));

async function startPlugin(id, own = {}, options = {}) {
  stops.push(reportAsPlugin(redis, id, own, options));
  await eventually(async () => expect(await redis.hexists('whiskrank:controllers', id)).toBe(1));
}

beforeEach(async () => {
  server = await startRedis();
  redis = new Redis(server.url);
});

afterEach(async () => {
  stops.splice(0).forEach((stop) => stop());
  redis.disconnect();
  await server.stop();
});

test("a change keeps the plugin's own list, and is confirmed", async () => {
  await startPlugin('0', { namespaces: ['staging'] });
  expect(await rollout()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Setting: none.*\nController 0: on for staging\n$/),
  });
  const { code, stdout } = await rollout('experiment', '--window-seconds', '60', '--json');
  const experiment = { sinceMs: expect.closeTo(Date.now(), -5), windowMs: 60_000 };
  expect(await stored()).toEqual({ v: 1, mode: 'experiment', namespaces: ['staging'], experiment });
  expect(JSON.parse(stdout).controllers).toMatchObject([{ id: '0', mode: 'experiment' }]);
  expect(code).toBe(0);
});

test('a list of namespaces is said to pause the keeper', async () => {
  await startPlugin('0');
  expect((await rollout('on', '--namespaces', 'staging')).stdout).toContain('No keeper');
  expect((await rollout('on', '--all-namespaces')).stdout).not.toContain('No keeper');
});

test('namespaces are stored as controllers know them, however wsk spells them', async () => {
  await startPlugin('0');
  const controller = await startFakeController();
  stops.push(() => controller.stop());
  await whiskrank(['rollout', 'on', '--namespaces', '/staging,_,guest'], {
    WHISKRANK_REDIS_URL: server.url,
    WHISKRANK_OPENWHISK_URL: controller.url,
    WHISKRANK_OPENWHISK_AUTH: controller.auth,
  });
  expect((await stored()).namespaces).toEqual(['staging', 'guest']);
});

test('off overwrites a key of the wrong kind, and names a controller that does not follow', async () => {
  await redis.hset('whiskrank:rollout', 'mode', 'on');
  await startPlugin('0');
  await startPlugin('1', {}, { followsKey: false });
  const { code, stderr } = await rollout('off');
  expect([code, (await stored()).mode]).toEqual([1, 'off']);
  expect(stderr).toContain('stored, but controller 1 did not confirm');
});

test('an off switch that reaches no controller does not pass for a success', async () => {
  await redis.set('whiskrank:rollout', '{"mode');
  const { code, stderr } = await rollout('off');
  expect([code, (await stored()).mode]).toEqual([1, 'off']);
  expect(stderr).toContain('no controller is reporting');
});

test('off is stored while Redis is full, and the reason is given', async () => {
  await startPlugin('0');
  await redis.config('SET', 'maxmemory', 1);
  const { code, stdout } = await rollout('off');
  expect([code, (await stored()).mode]).toEqual([0, 'off']);
  expect(stdout).toContain('Redis is full (OOM command not allowed');
});

test.each([
  [['on'], '--namespaces or --all-namespaces'],
  [['on', '--namespaces', ''], 'names of namespaces'],
  [['--all-namespaces'], 'give a mode'],
])('after a hand-typed off, %j is refused and changes nothing', async (args, words) => {
  await redis.set('whiskrank:rollout', '{"v":1,"mode":"off"}');
  await startPlugin('0');
  expect(await rollout(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  expect(await stored()).toEqual({ v: 1, mode: 'off' });
});
