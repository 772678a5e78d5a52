import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { eventually } from '../../benchmarks/support/eventually';
import { redisKeys } from '../../core/protocol/redis-keys';
import { CLI_ARGUMENTS, REPOSITORY } from '../support/cli';
import { anAction, someInvokers } from '../support/cluster';
import { moduleWriter } from '../support/modules';
import { PlayedController } from '../support/played-controller';
import { PlayedInvoker } from '../support/played-invoker';
import { aControllerReport } from '../support/reports';
import { startRedis } from '../support/servers/redis';

const KEYS = redisKeys('whiskrank');
const aModule = moduleWriter();
let server, controller, invoker, agent, reporting;

beforeAll(async () => {
  server = await startRedis();
  controller = await new PlayedController(server.url).connect(someInvokers(1));
  invoker = await new PlayedInvoker(server.url).connect();
  reporting = setInterval(() => {
    const report = JSON.stringify(aControllerReport({ atMs: Date.now() }));
    controller.client.hset(KEYS.controllers, '0', report).catch(() => {});
  }, 300);
  const keeper = aModule(readFileSync('examples/thrifty.ts', 'utf8'), 'ts');
  const env = {
    ...{ ...process.env, WHISKRANK_REDIS_URL: server.url, WHISKRANK_HTTP_PORT: '0' },
    WHISKRANK_POLICY: 'examples/patient.ts:patience=10',
    WHISKRANK_CONTAINERS: `${keeper}:lifetimeMinutes=2`,
  };
  const options = { cwd: REPOSITORY, env, stdio: 'ignore' as const };
  agent = spawn(process.execPath, [...CLI_ARGUMENTS, 'agent'], options);
});

afterAll(async () => {
  clearInterval(reporting);
  if (agent.kill('SIGKILL')) await once(agent, 'exit');
  invoker.close();
  controller.close();
  await server.stop();
});

test('in the agent, the TypeScript examples hold a call and give a container its terms', async () => {
  const { name } = await eventually(async () => {
    const key = JSON.parse(await controller.client.get(KEYS.keeper));
    expect(key).not.toBeNull();
    return key;
  }, 40_000);
  // The invoker's plugin follows no keeper whose name has a space, or is not ASCII.
  expect(name).toMatch(/^[!-~]+\.ts:lifetimeMinutes=2$/);
  await invoker.report('listed', { containers: [], keeper: name });

  expect(await controller.ask('first')).toEqual([0]);
  await controller.place('first', 0);
  await invoker.report('started', { container: 1, action: anAction(), callId: 'first' });
  await controller.arrive('second', { holdWithinMs: 20_000 });
  const answers = () => controller.messages.filter(({ callId }) => callId === 'second');
  await eventually(() => expect(answers()).toMatchObject([{ hold: true }]));

  await controller.complete('first', 0);
  await eventually(() => {
    expect(answers().map(({ hold }) => hold)).toEqual([true, undefined]);
    const keep = invoker.commands.find(({ type }) => type === 'keep');
    expect(keep).toMatchObject({ container: 1, terms: { lifetimeMs: 120_000 } });
  });
});
