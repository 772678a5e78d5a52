import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parse, parseAllDocuments } from 'yaml';
import { FigureStore } from '../../selection/service/figure-store';
import { freePort, LOOPBACK } from '../../adapters/network/free-ports';
import { readRollout } from '../../adapters/redis/rollout';
import { WorkflowStore } from '../../adapters/redis/workflow-store';
import { swapBack, swapPolicy } from '../../operations/rollout/swap-policy';
import { redisKeys } from '../../core/protocol/redis-keys';
import { emptyFigures } from '../../selection/core/figures';
import { aWorkflow, stage } from '../core/workflows/fixtures';
import { REPOSITORY, scratchFolder } from '../support/cli';
import { someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';
import { PlayedController, startAgent } from '../support/played-controller';
import { startServer } from '../../benchmarks/support/servers/server-process';
import { ownContainer } from './kubernetes/manifests';

const keys = redisKeys('whiskrank');
const read = (path: string) => readFileSync(join(REPOSITORY, path), 'utf8');
const compose = parse(read('docker-compose.yml'));
const COMMAND: string = compose.services.redis.command;
const folder = scratchFolder();
const stops = [];

afterEach(async () => {
  for (const stop of stops.splice(0).reverse()) await stop();
  delete process.env.WHISKRANK_REDIS_URL;
});

/** Compose's Redis, always on the same folder, and a controller's connection to it. */
async function startRedis() {
  const port = await freePort();
  const server = await startServer({
    name: 'Redis',
    startTimeoutMs: 15_000,
    prepare: async () => ({
      command: 'sh',
      args: ['-c', `exec ${COMMAND} --bind ${LOOPBACK} --port ${port} --dir "$0"`, folder],
    }),
    isReady: async (output) => output.includes('Ready to accept connections'),
  });
  const url = (process.env.WHISKRANK_REDIS_URL = `redis://${LOOPBACK}:${port}`);
  const controller = new PlayedController(url);
  const kill = () => (controller.close(), server.stop());
  stops.push(kill);
  return { url, controller, redis: controller.client, kill };
}

async function readyAgent(url: string) {
  const agent = await startAgent(url);
  stops.push(() => agent.stop());
  await eventually(() => expect(agent.ready && agent.dispatcher.isActive).toBe(true));
  return agent;
}

test('Compose, Kubernetes and the docs start the same Redis, on a volume', () => {
  const { args, workingDir, volumeMounts } = ownContainer('redis.yaml', 'redis');
  expect(['redis-server', ...args.map((arg) => arg || "''")].join(' ')).toBe(COMMAND);
  expect(read('docs/operating.md')).toContain(COMMAND);

  expect(compose.services.redis.volumes).toEqual(['redis:/data']);
  expect(compose.volumes).toHaveProperty('redis');
  const [, deployment] = parseAllDocuments(read('testbed/kubernetes/redis.yaml'));
  const claimName = parse(read('testbed/kubernetes/redis-claim.yaml')).metadata.name;
  const { name } = volumeMounts.find(({ mountPath }) => mountPath === workingDir);
  expect(deployment.toJS().spec.template.spec.volumes).toEqual([
    { name, persistentVolumeClaim: { claimName } },
  ]);
});

test('choices and what was learned outlast a kill, but containers, calls and the lease do not', async () => {
  const before = await startRedis();
  await before.controller.connect(someInvokers(2));
  const first = await readyAgent(before.url);
  await swapPolicy('hiku');
  await swapPolicy('faasrank');
  const rollout = { v: 1, mode: 'off', namespaces: ['staging'], experiment: null };
  await before.redis.set(keys.rollout, JSON.stringify(rollout));
  await new WorkflowStore(before.redis, keys.workflows).put(aWorkflow([stage('a')]));
  const figures = { ...emptyFigures(1), reports: 7 };
  await new FigureStore(before.redis, keys.variantFigures('guest')).write([['a', figures]]);

  await before.controller.place('done', 0);
  await before.controller.complete('done', 0);
  await before.controller.place('running', 1);
  await before.controller.ask('last');
  const { name } = first.dispatcher.view.placedCalls()[0].action;
  const idleOf = ({ dispatcher }) =>
    dispatcher.view.invokers
      .all()
      .flatMap(({ idleContainers }) => idleContainers.filter(({ action }) => action.name === name));
  expect(idleOf(first)).toHaveLength(1);
  await stops.pop()();
  const { knowledge } = JSON.parse(await before.redis.get(keys.checkpoint));
  expect(knowledge.profiles).toHaveLength(1);
  await before.controller.place('after-the-checkpoint', 0);
  // What a killed agent's lease looks like to a Redis that comes back an hour earlier.
  await before.redis.set(keys.lease, 'killed', 'PX', 3_600_000);
  // Redis tells the time of its start only in whole seconds.
  await setTimeout(2000);
  await before.kill();

  const { url, redis, controller } = await startRedis();
  const agent = await readyAgent(url);
  const { view, policy, workflows } = agent.dispatcher;
  expect(policy.name).toBe('faasrank');
  expect(await readRollout(redis, keys)).toEqual(rollout);
  await eventually(() => expect([...workflows.states.keys()]).toEqual(['flow']));
  const saved = await new FigureStore(redis, keys.variantFigures('guest')).read();
  expect(saved.get('a')).toEqual(figures);
  expect(view.profiles.entries()).toEqual(knowledge.profiles);
  expect([idleOf(agent), view.placedCalls(), view.invokers.lists()]).toEqual([[], [], []]);

  await controller.subscribe();
  await controller.send('snapshot', { epoch: 2, invokers: someInvokers(2), inFlight: [] });
  await controller.arrive('new', { epoch: 2 });
  await eventually(() => expect(controller.messages[0].ranked).toHaveLength(2));
  expect(await swapBack()).toEqual({ inService: 'hiku', replaced: 'faasrank' });
});
