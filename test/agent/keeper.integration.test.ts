import { readFileSync } from 'node:fs';
import { readReports } from '../../adapters/redis/reports';
import { eventually } from '../../benchmarks/support/eventually';
import { KEEPER_LEASE_MS } from '../../core/protocol/containers';
import { KEEPER_PAUSES } from '../../core/protocol/keeper-pauses';
import { redisKeys } from '../../core/protocol/redis-keys';
import { anAction, someInvokers } from '../support/cluster';
import { PlayedController, startAgent } from '../support/played-controller';
import { anIdleContainer, PlayedInvoker } from '../support/played-invoker';
import { aControllerReport } from '../support/reports';
import { startRedis } from '../support/servers/redis';
import vectors from '../vectors/protocol.json';

const KEYS = redisKeys('whiskrank');
const HOUR_MS = 3_600_000;
let server, redis, controller, invoker, agents, timers, ownReport;

const storedKey = async () => JSON.parse(await redis.get(KEYS.keeper));
const reportOf = (agent) => agent.keeper.report(someInvokers(2));
const commandOf = (type) =>
  eventually(() => {
    const command = invoker.commands.find((one) => one.type === type);
    expect(command).toBeDefined();
    return command;
  });

function reportAsController() {
  const report = aControllerReport({ atMs: Date.now(), ...ownReport });
  return redis.hset(KEYS.controllers, '0', JSON.stringify(report));
}

/** The agent does this by itself every second, which only some tests wait for. */
async function review(agent) {
  await reportAsController();
  await agent.keeper.review((await readReports(redis, KEYS)).controllers, true);
}

async function addAgent(variables = {}, url = server.url) {
  const agent = await startAgent(url, { WHISKRANK_POLICY: 'hiku', ...variables });
  agents.push(agent);
  await eventually(() => expect(agent.ready).toBe(true));
  await review(agent);
  return agent;
}

/** Plays an active agent's hold on the lease, until its timer is cleared. */
async function takeLease() {
  const renew = () => redis.set(KEYS.lease, 'another', 'PX', 1200).catch(() => {});
  await renew();
  timers.push(setInterval(renew, 100));
  return timers.at(-1);
}

async function runCold(callId, container, action = anAction()) {
  await controller.arrive(callId, { action });
  await controller.send('placed', { callId, invoker: 0, action, fallback: null, waitedMs: 1 });
  await invoker.report('started', { container, action, callId });
  await controller.complete(callId, 0);
}

beforeEach(async () => {
  server = await startRedis();
  controller = await new PlayedController(server.url).connect(someInvokers(2));
  invoker = await new PlayedInvoker(server.url).connect();
  [redis, agents, ownReport] = [controller.client, [], {}];
  timers = [setInterval(() => reportAsController().catch(() => {}), 500)];
});

afterEach(async () => {
  timers.forEach(clearInterval);
  jest.restoreAllMocks();
  await Promise.all(agents.map((agent) => agent.stop()));
  invoker.close();
  controller.close();
  await server.stop();
});

test('the key is there only while the agent places every call, and each pause is named', async () => {
  const agent = await addAgent();
  const inWindow = (window) => ({
    mode: 'experiment',
    experiment: { sinceMs: Date.now() - (window + 0.5) * HOUR_MS, windowMs: HOUR_MS },
  });
  const cases = [
    ['no-controller', { own: { atMs: 0 } }],
    ['shared-prefix', { own: { rival: { controller: '1', cluster: 'other' } } }],
    ['off', { rollout: { mode: 'off' } }],
    ['off', { own: { mode: 'off' } }],
    ['shadow', { rollout: { mode: 'shadow' } }],
    ['not-enrolled', { rollout: { mode: 'on', namespaces: ['guest'] } }],
    ['not-enrolled', { own: { namespaces: [] } }],
    ...[0, 3].map((window) => ['experiment', { rollout: inWindow(window) }]),
    ...[1, 2].map((window) => [null, { rollout: inWindow(window) }]),
    ['guard', { banned: [] }],
    [null, { banned: ['guest'] }],
  ];
  const isTripped = jest.spyOn(agent.dispatcher, 'isGuardTripped', 'get');
  const bans = jest.spyOn(agent.dispatcher, 'bannedNamespaces', 'get');
  const expectPause = async (pause, { own = {}, rollout = { mode: 'on' }, banned = undefined }) => {
    ownReport = own;
    isTripped.mockReturnValue(banned !== undefined);
    bans.mockReturnValue(banned ?? []);
    await redis.set(KEYS.rollout, JSON.stringify({ v: 1, ...rollout }));
    await eventually(async () => {
      await review(agent);
      // A key that was left to expire would be seen here only seconds after the pause.
      expect([reportOf(agent).pause, await storedKey()]).toEqual([
        pause,
        pause ? null : vectors.keeperKey,
      ]);
    }, KEEPER_LEASE_MS / 2);
  };
  for (const [pause, state] of cases) {
    await expectPause(null, {});
    await expectPause(pause, state);
  }
  const untested = KEEPER_PAUSES.filter((pause) => !cases.some(([name]) => name === pause));
  expect(untested).toEqual(['standby']);
  const leftMs = await redis.pttl(KEYS.keeper);
  expect(leftMs > 0 && leftMs <= KEEPER_LEASE_MS).toBe(true);
});

test('a gap in the reports calls for a listing, and the pool is inferred until it comes', async () => {
  const agent = await addAgent();
  await invoker.list(null);
  await eventually(() =>
    expect(reportOf(agent)).toMatchObject({
      reportingInvokers: 1,
      unreportingInvokers: { ids: [1] },
      strayInvokers: { ids: [0] },
      pluginVersions: ['1.0.0'],
    }),
  );
  invoker.seq++;
  await invoker.report('alive');
  expect(await commandOf('list')).toEqual({ ...vectors.toInvoker.list, atMs: expect.any(Number) });
  expect(reportOf(agent).reportingInvokers).toBe(0);
  await invoker.list('whiskrank');
  await eventually(() =>
    expect(reportOf(agent)).toMatchObject({ reportingInvokers: 1, strayInvokers: { count: 0 } }),
  );
  expect([agent.counters.dropped.toJSON(), controller.messages]).toEqual([{}, []]);
});

test('each command is written as the vectors have it, with the largest number for infinity', async () => {
  const agent = await addAgent();
  await invoker.list(null);
  await eventually(() => expect(reportOf(agent).reportingInvokers).toBe(1));
  const { keep, release, prepareStemCell } = vectors.toInvoker;
  const relayed = JSON.parse(vectors.toInvokerByController.command);
  const startedMs = Date.now();
  for (const vector of [keep, release, prepareStemCell, relayed]) {
    const command = JSON.parse(JSON.stringify(vector), (key, value) => {
      if (['v', 'epoch', 'atMs'].includes(key)) return undefined;
      return value === Number.MAX_VALUE ? Infinity : value;
    });
    agent.command(0, command);
  }
  const [relay] = await eventually(() => {
    expect([invoker.commands.length, controller.messages.length]).toEqual([3, 1]);
    return controller.messages;
  });
  const sent = [...invoker.commands, JSON.parse(relay.command)];
  expect(relay).toEqual({ ...vectors.toInvokerByController, command: expect.any(String) });
  expect(sent.map((one) => ({ ...one, atMs: keep.atMs }))).toEqual([
    keep,
    release,
    prepareStemCell,
    relayed,
  ]);
  const isNow = ({ atMs }) => Number.isInteger(atMs) && Math.abs(atMs - startedMs) < 60_000;
  expect(sent.filter((one) => !isNow(one))).toEqual([]);
});

test("with the documented rights it keeps, and has an action's container prepared by its controller", async () => {
  const [, rules] = /ACL SETUSER agent (.+)/.exec(readFileSync('docs/installing.md', 'utf8'));
  await redis.acl('SETUSER', 'agent', ...rules.split(' '));
  const url = server.url.replace('//', '//agent:PASSWORD@');
  const agent = await addAgent({ WHISKRANK_CONTAINERS: 'whiskrank-prepare' }, url);
  expect(await storedKey()).toMatchObject({ name: 'whiskrank-prepare' });
  await invoker.list('whiskrank-prepare');
  const action = anAction('guest/hello', { kind: 'nodejs:20' });
  await runCold('first', 1, action);
  expect(await commandOf('keep')).toMatchObject({ container: 1, epoch: invoker.epoch });

  // The old version used two containers, so the new one's first call is one short.
  await invoker.report('started', { container: 2, action, callId: 'unseen' });
  await runCold('updated', 3, { ...action, revision: '2' });
  await eventually(() =>
    expect(controller.messages).toContainEqual({
      ...vectors.toInvokerByController,
      action: { name: 'guest/hello', revision: '2', caller: 'guest' },
      command: expect.stringContaining('"reason":"new-version"'),
    }),
  );
  // The first cold starts may begin a storm, so a stem cell waits for the invoker's next review.
  await eventually(() => {
    const prepared = invoker.commands.filter(({ type }) => type === 'prepare');
    expect(new Set(prepared.map(({ reason }) => reason))).toEqual(new Set(['stem-cell']));
  }, 20_000);
  expect(JSON.stringify([invoker.commands, controller.messages])).not.toContain('null');

  ownReport = { mode: 'off' };
  await eventually(async () => expect(await storedKey()).toBeNull());
  // ioredis tells Redis its own name, and does not mind a refusal.
  const refusals = (await redis.acl('LOG')).map((entry) => JSON.stringify(entry));
  expect(refusals.filter((refusal) => !/"client(\|setinfo)?"/.test(refusal))).toEqual([]);
  expect(agent.counters.dropped.toJSON()).toEqual({});
});

test('a standby only asks for listings, and after a takeover gives terms without a new one', async () => {
  const renewing = await takeLease();
  const agent = await addAgent();
  await invoker.report('alive');
  await invoker.list('whiskrank', [anIdleContainer(1, anAction('guest/other'))]);
  await runCold('call', 2);
  await eventually(() =>
    expect(agent.dispatcher.view.invokers.get(0).idleContainers).toHaveLength(2),
  );
  await review(agent);
  await invoker.catchUp();
  expect([reportOf(agent).pause, await storedKey()]).toEqual(['standby', null]);
  expect(invoker.commands.map(({ type }) => type)).toEqual(['list']);

  clearInterval(renewing);
  await redis.del(KEYS.lease);
  await eventually(async () => {
    const kept = invoker.commands.filter(({ type }) => type === 'keep');
    expect(kept.map(({ container }) => container).sort()).toEqual([1, 2]);
    expect(await storedKey()).toEqual(vectors.keeperKey);
  });

  // By then the key may be its successor's.
  await takeLease();
  await eventually(() => expect(agent.dispatcher.isActive).toBe(false));
  await redis.set(KEYS.keeper, '"the successor\'s"');
  await review(agent);
  expect(await storedKey()).toBe("the successor's");
});

test("a trial's keeper holds for as long as the trial, and an unknown one is refused", async () => {
  const agent = await addAgent();
  const order = async (id, containers) => {
    const trial = { exploration: 0, guarded: false, containers };
    const text = JSON.stringify({ v: 1, replaces: 'hiku', name: 'greedy', network: null, trial });
    await redis.hset(KEYS.swap, { id, order: text });
    await eventually(() => expect(agent.swaps.verdict.id).toBe(id));
    await review(agent);
    return [agent.swaps.verdict.refusal, await storedKey()];
  };
  const faascache = { v: 1, name: 'faascache', makesStemCells: false };
  expect(await order('a', 'faascache')).toEqual([null, faascache]);
  expect(await order('b', 'stock')).toEqual([null, null]);
  expect(await order('c', undefined)).toEqual([null, vectors.keeperKey]);
  expect(await order('d', 'hoarder')).toEqual([
    expect.stringContaining('unknown keeper'),
    vectors.keeperKey,
  ]);
});

test('a bad WHISKRANK_CONTAINERS stops the agent before it connects', async () => {
  const start = (name) => addAgent({ WHISKRANK_CONTAINERS: name });
  await expect(start('hoarder')).rejects.toThrow(/unknown keeper.*"hoarder".*faascache/);
  await expect(start('knative:windowMs=1')).rejects.toThrow(/windowMs/i);
  // These are the played controller's and the played invoker's.
  expect(await redis.info('clients')).toMatch(/connected_clients:4\b/);
});
