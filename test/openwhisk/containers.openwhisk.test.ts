import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../benchmarks/support/eventually';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';
import {
  invokersThatRan,
  redisTrafficDuring,
  withRedis,
} from '../../benchmarks/support/testbed/observers';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { levelTerms, stemCellOf } from '../../core/protocol/containers';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../core/protocol/redis-keys';
import { COUNTER, KeptPools } from './kept-pools';
import { checkRequirements, PEKKO_TAG } from './requirements';

// One cluster serves every test, and they run in order. Its last invoker has no plugin.
jest.setTimeout(30 * MINUTE_MS);

const KEYS = redisKeys(DEFAULT_REDIS_PREFIX);
const MEMORY_MB = 768;
/** The pause grace, and the idle timeout of containers.compose.yml. */
const STOCK_LIFETIME_MS = 20_000;
const ON = (id) => ({ 'invoker-resources': [`on${id}`] });
const PREPARED_ON = (id) => ({ ...ON(id), 'whiskrank-prepare': true });

let testbed: Testbed;
let pools: KeptPools;

beforeAll(async () => {
  await checkRequirements(`openwhisk/controller:${PEKKO_TAG}`, `openwhisk/invoker:${PEKKO_TAG}`);
  testbed = await Testbed.create({
    COMPOSE_FILE: 'docker-compose.yml:test/openwhisk/containers.compose.yml',
    WHISKRANK_INVOKERS: '3',
    WHISKRANK_INVOKER_MEMORY_MB: `${MEMORY_MB}`,
    WHISKRANK_INVOKER_TAGS: 'on0;on1;on2',
    WHISKRANK_INVOKER_PLUGIN: 'on;on;off',
    WHISKRANK_STEM_CELLS: '1x256',
  });
  await testbed.start();
  pools = await KeptPools.connect(testbed);
  for (const id of [0, 1]) {
    for (const index of [0, 1, 2, 3]) {
      await pools.create(`load${id}x${index}`, { memory: 256, annotations: PREPARED_ON(id) });
    }
  }
});

afterAll(() => testbed?.destroy());

const whiskrank = (line, status = 0) =>
  run('docker', ['compose', 'exec', '-T', 'agent', 'whiskrank', ...line.split(' ')], {
    environment: testbed.environment,
    status,
  });

/** The invoker's latest report that starts a container of the action. */
function startOf(invoker, name) {
  return withRedis(testbed, async (redis) => {
    const entries = await redis.xrevrange(KEYS.eventStream, '+', '-');
    return entries
      .map(([, fields]) => JSON.parse(fields[1]))
      .find(
        (event) => event.invoker === invoker && event.change?.action?.name.endsWith(`/${name}`),
      );
  });
}

function textOf({ epoch }, command) {
  return JSON.stringify({ v: 1, epoch, atMs: Date.now(), ...command });
}

const publish = (channel, text) => withRedis(testbed, (redis) => redis.publish(channel, text));

async function release(invoker, name) {
  const start = await startOf(invoker, name);
  const command = { type: 'release', container: start.change.container };
  await eventually(async () => {
    await publish(KEYS.commandChannel(invoker), textOf(start, command));
    const { containers } = await pools.agent(`/containers/${invoker}`);
    expect(containers.filter(({ action }) => action.endsWith(`/${name}`))).toEqual([]);
  }, 5000);
}

/** As the agent would ask for it, but to any invoker. */
function orderPreparation(start, invoker = start.invoker) {
  const { action } = start.change;
  const terms = levelTerms(0, MINUTE_MS);
  const order = { type: 'prepare', reason: 'rule', terms, displacesAbove: -1, copies: 1 };
  const message = { v: 1, type: 'prepare', invoker, action, command: textOf(start, order) };
  return publish(KEYS.answerChannel('0'), JSON.stringify(message));
}

async function prepare(invoker, name) {
  await release(invoker, name);
  await orderPreparation(await startOf(invoker, name));
}

async function untilIdle(invoker, name) {
  await eventually(async () => {
    const { containers } = await pools.agent(`/containers/${invoker}`);
    expect(containers.find(({ action }) => action.endsWith(`/${name}`))?.idleMs).toEqual(
      expect.any(Number),
    );
  }, 20_000);
}

async function untilRefused(reason, before = 0) {
  await eventually(async () => {
    expect((await pools.agent('/status')).counters.refusedCommands[reason]).toBeGreaterThan(before);
  }, 15_000);
}

async function recordsOf(name) {
  // A listing may come from an index that is not yet up to date.
  await sleep(2000);
  await pools.request('GET', `activations?name=${name}`);
  await sleep(1000);
  return (await pools.request('GET', `activations?name=${name}&limit=200`)).length;
}

/** Calls it at a fixed rate, and does `between` after each call. */
async function asTimer(name, gapMs, count, between) {
  const firstMs = performance.now();
  const calls = [];
  for (let index = 0; index < count; index++) {
    await sleep(firstMs + index * gapMs - performance.now());
    calls.push(await pools.invoke(name));
    await between(index);
  }
  return calls;
}

/** Keeps both kept invokers evicting until `work` ends. */
async function underLoad(work) {
  let isOver = false;
  const calling = [0, 1].map(async (id) => {
    for (let turn = 0; !isOver; turn++) await pools.invoke(`load${id}x${turn % 4}`, { ms: 300 });
  });
  const ends = await Promise.allSettled([...calling, work().finally(() => (isOver = true))]);
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}

describe('a cluster in which some invokers have the plugin', () => {
  it('runs calls on all, keeps the containers of those, and has doctor name the rest', async () => {
    for (const id of [0, 1, 2]) {
      await pools.create(`first${id}`, { annotations: ON(id) });
      const calls = [await pools.invoke(`first${id}`), await pools.invoke(`first${id}`)];
      const ids = calls.map(({ activationId }) => activationId);
      expect(await invokersThatRan(testbed, ids)).toEqual([id, id]);
    }
    for (const id of [0, 1]) await pools.untilKeptBy(id, 'whiskrank');
    expect(await pools.agent('/containers/2')).toMatchObject({ isReported: false });
    expect(await whiskrank('doctor')).toMatch(/No pool is reported by invoker 2/);
  });

  it('never has a stock invoker take a preparation for a call', async () => {
    const start = await startOf(0, 'first0');
    await orderPreparation(start, 2);
    await eventually(async () => {
      expect(await testbed.compose(['logs', 'invoker'])).toMatch(
        /terminal failure while processing/,
      );
    });
    expect(await testbed.compose(['logs', 'invoker'])).not.toContain(pools.auth.split(':')[1]);
    expect(await recordsOf('first0')).toBe(2);
  });
});

describe('the reported pool', () => {
  it('is what Docker has through evictions and updates, within its memory', async () => {
    const sizesMb = [128, 256, 512, 256, 128, 384];
    for (const [index, memory] of [...sizesMb.entries(), [1, 128], [3, 256]]) {
      await pools.create(`sized${index}`, { memory, annotations: ON(0) });
      await pools.invoke(`sized${index}`);
      const { containers } = await pools.untilTrue(0);
      const heldMb = containers.reduce((totalMb, { memoryMb }) => totalMb + memoryMb, 0);
      expect(heldMb).toBeLessThanOrEqual(MEMORY_MB);
    }
    const { events } = await pools.agent('/containers/0');
    expect(events).toContainEqual(
      expect.objectContaining({
        what: 'evicted',
        why: expect.stringMatching(/sized2 needed room/),
      }),
    );
  });

  it('loses a container that its action crashes', async () => {
    await pools.create('crashing', {
      code: 'const main = () => process.exit(1);',
      annotations: ON(0),
    });
    await expect(pools.invoke('crashing')).rejects.toThrow(/502/);
    await eventually(async () => {
      const { containers } = await pools.untilTrue(0);
      expect(containers.map(({ action }) => action)).not.toContain('guest/crashing');
    });
  });
});

describe('a container', () => {
  it('outlives the idle timeout, until the roll-out is switched off', async () => {
    // A large one with a single call would lose its room to the stem cells that the tests above ask for.
    await pools.create('lasting', { memory: 128, annotations: ON(1) });
    await pools.invoke('lasting');
    await sleep(STOCK_LIFETIME_MS + 3000);
    expect(await pools.invoke('lasting')).toMatchObject({ isCold: false, run: 2 });
    // These fill the pool, so that it has no room for the manifest's stem cell until they expire.
    await pools.create('large', { memory: 512, annotations: ON(1) });
    await pools.invoke('large');
    await pools.create('filling', { memory: 256, annotations: ON(1) });
    await pools.invoke('filling');
    await sleep(STOCK_LIFETIME_MS);
    await whiskrank('rollout off');
    await pools.untilKeptBy(1, null, 3000);
    await eventually(async () => {
      expect(await pools.untilTrue(1)).toMatchObject({ containers: [], stemCellMb: 256 });
    }, 5000);
    await whiskrank('rollout shadow');
    await pools.invoke('large');
    expect(await pools.untilTrue(1)).toMatchObject({
      keeper: null,
      containers: [{ memoryMb: 512 }],
    });
    await whiskrank('rollout on');
    await pools.untilKeptBy(1, 'whiskrank', 5000);
  });

  it("is resumed just before its timer's call", async () => {
    await pools.create('resumed', { annotations: ON(1) });
    const states = [];
    const look = async (index) => {
      if (index !== 2) return;
      const { container } = pools.calls.at(-1);
      for (const waitMs of [11_500, 3500]) {
        await sleep(waitMs);
        states.push((await pools.inDocker(1)).find(({ hostname }) => hostname === container).state);
      }
    };
    const calls = await asTimer('resumed', 16_000, 4, look);
    expect(states).toEqual(['paused', 'running']);
    expect(calls.at(-1)).toMatchObject({ isCold: false, run: 4 });
  });

  it('takes a stem cell of its size, which the keeper has made after a cold start', async () => {
    for (const name of ['celled0', 'celled1']) await pools.create(name, { annotations: ON(1) });
    await pools.invoke('celled0');
    const cell = 'stem cell, nodejs:20 128 MB';
    await eventually(async () => {
      const { containers } = await pools.agent('/containers/1');
      expect(containers).toContainEqual({
        action: cell,
        memoryMb: 128,
        idleMs: expect.any(Number),
      });
    });
    const before = await pools.inDocker(1);
    const { container } = await pools.invoke('celled1');
    expect(before.map(({ hostname }) => hostname)).toContain(container);
  });
});

function testPreparing(name, reasons) {
  it('makes the first call warm, runs nothing, records nothing, and shows Redis no secret', async () => {
    const secret = randomUUID();
    const parameters = [{ key: 'SECRET', value: secret, init: true }];
    await pools.create(name, { annotations: PREPARED_ON(1), parameters });
    let calls;
    const traffic = await redisTrafficDuring(testbed, async () => {
      calls = await asTimer(name, 9000, 4, (index) => index === 2 && release(1, name));
    });
    expect(calls.at(-1)).toMatchObject({ isCold: false, run: 1, secret });
    expect(calls.at(-1).container).not.toBe(calls[0].container);
    expect(await recordsOf(name)).toBe(4);
    expect(reasons).toContain(
      /"is":"preparing"[^\n]*\/timed[^\n]*"reason":"([a-z-]+)"/.exec(traffic)[1],
    );
    for (const hidden of [secret, pools.auth.split(':')[1]]) expect(traffic).not.toContain(hidden);
    await pools.untilTrue(1);
  });
}

describe('preparing', () => {
  testPreparing('timed', ['appointment']);

  it('keeps a container running while a call is likely', async () => {
    await pools.create('awake', { annotations: PREPARED_ON(0) });
    for (const waitMs of [500, 3000, 1500, 13_000])
      await pools.invoke('awake').then(() => sleep(waitMs));
    const { container } = pools.calls.at(-1);
    expect(await pools.inDocker(0)).toContainEqual(
      expect.objectContaining({ hostname: container, state: 'running' }),
    );
  });

  it('never gives a call the init parameters of an earlier one', async () => {
    await prepare(1, 'timed');
    await untilIdle(1, 'timed');
    expect(await pools.invoke('timed', { SECRET: 'new' })).toMatchObject({ secret: 'new' });
  });

  it("serves a sequence's next step", async () => {
    await pools.create('step0', {
      code: COUNTER.replace('ms = 0', 'ms = 4000'),
      annotations: ON(0),
    });
    await pools.create('step1', { annotations: PREPARED_ON(1) });
    const exec = { kind: 'sequence', components: ['/_/step0', '/_/step1'] };
    await pools.request('PUT', 'actions/steps', { exec });
    await pools.request('POST', 'actions/steps?blocking=true', {});
    await release(1, 'step1');
    const { logs } = await pools.request('POST', 'actions/steps?blocking=true', {});
    const step = await eventually(() => pools.request('GET', `activations/${logs[1]}`));
    expect(step.response.result.run).toBe(1);
    expect(step.annotations.map(({ key }) => key)).not.toContain('initTime');
  });

  it('has a call that comes early wait for the container, and start no other', async () => {
    const code = `for (const end = Date.now() + 2000; Date.now() < end; );\n${COUNTER}`;
    await pools.create('early', { code, annotations: ON(1) });
    await pools.invoke('early');
    await prepare(1, 'early');
    await eventually(async () => expect((await startOf(1, 'early')).change.is).toBe('preparing'));
    const { coldStarts } = (await pools.agent('/status')).counters;
    expect(await pools.invoke('early')).toMatchObject({ isCold: false, run: 1 });
    const { containers } = await pools.untilTrue(1);
    expect(containers.filter(({ action }) => action === 'guest/early')).toHaveLength(1);
    expect((await pools.agent('/status')).counters.coldStarts).toBe(coldStarts + 1);
  });

  it('leaves no record and no container if /init fails', async () => {
    await pools.create('broken', { code: 'throw new Error("no");', annotations: ON(1) });
    await expect(pools.invoke('broken')).rejects.toThrow(/502/);
    await pools.untilTrue(1);
    const { unusedPreparations } = (await pools.agent('/status')).counters;
    await orderPreparation(await startOf(1, 'broken'));
    await eventually(async () => {
      expect((await pools.agent('/status')).counters.unusedPreparations).toBe(
        unusedPreparations + 1,
      );
    });
    await pools.untilTrue(1);
    expect(await recordsOf('broken')).toBe(1);
  });

  it('is refused for an action that has been deleted, or on an invoker that its rule forbids', async () => {
    await release(1, 'early');
    await pools.request('DELETE', 'actions/early');
    await orderPreparation(await startOf(1, 'early'));
    await untilRefused('outdated');
    await orderPreparation(
      { ...(await startOf(1, 'timed')), epoch: (await startOf(0, 'first0')).epoch },
      0,
    );
    await untilRefused('forbidden');
  });
});

describe('under load, no call is lost and no container is orphaned', () => {
  afterEach(async () => {
    await eventually(async () => {
      const { ready, containers } = await pools.agent('/status');
      expect({ ready, ...containers }).toMatchObject({
        ready: true,
        pause: null,
        reportingInvokers: 2,
      });
    });
    for (const id of [0, 1]) await pools.untilTrue(id);
    for (const id of [0, 1]) await pools.untilKeptBy(id, 'whiskrank');
    pools.expectNoExtraRun();
  });

  it('by stale, malformed and wrong commands', async () => {
    const start = await startOf(0, 'first0');
    const terms = { ...levelTerms(-1, 2000), runningMs: [[0, 1000]] };
    const cell = (changes) => ({
      ...{ type: 'prepare', reason: 'stem-cell', terms: levelTerms(0, 1000), copies: 9 },
      action: { ...stemCellOf({ memoryMb: 256, kind: 'nodejs:20' }), ...changes },
      displacesAbove: -Number.MAX_VALUE,
    });
    await underLoad(async () => {
      for (let round = 0; round < 20; round++) {
        const texts = [
          ...['', '{', '[]', JSON.stringify({ v: 2, type: 'list' })],
          ...[cell({}), cell({ kind: 'cobol:1' }), cell({ memoryMb: 99_999 })].map((command) =>
            textOf(start, command),
          ),
          textOf(start, { type: 'keep', container: 1, terms: { agesMs: [1, 0], costs: [] } }),
          textOf(start, { type: 'release', container: 1, atMs: Date.now() - MINUTE_MS }),
          textOf({ epoch: 1 }, { type: 'release', container: 1 }),
          ...Array.from({ length: 200 }, (_, at) =>
            textOf(start, { type: round % 2 ? 'release' : 'keep', container: at + 1, terms }),
          ),
        ];
        await withRedis(testbed, (redis) =>
          Promise.all(texts.map((text) => redis.publish(KEYS.commandChannel(0), text))),
        );
        await sleep(700);
      }
    });
    for (const reason of ['malformed', 'stale', 'busy', 'gone']) await untilRefused(reason);
  });

  it.each([
    ['agent', 'kill', 'start'],
    ['agent', 'pause', 'unpause'],
    ['redis', 'kill', 'start'],
    ['redis', 'pause', 'unpause'],
  ])(
    "when the %s gets a %s, and OpenWhisk's rules hold within seconds",
    async (service, harm, cure) => {
      const container = `${testbed.environment.COMPOSE_PROJECT_NAME}-${service}-1`;
      const lapses = async () =>
        (await testbed.compose(['logs', 'invoker'])).match(/\] OpenWhisk's own rules keep/g)
          ?.length ?? 0;
      const before = await lapses();
      await underLoad(async () => {
        await sleep(2000);
        await run('docker', [harm, container]);
        try {
          await sleep(6000);
          expect(await lapses()).toBe(before + 2);
        } finally {
          await run('docker', [cure, container]);
        }
        await sleep(5000);
      });
    },
  );

  it('nor by a restart of an invoker', async () => {
    await testbed.restartInvoker(1);
    await eventually(() => pools.invoke('load1x0'), 3 * MINUTE_MS);
  });

  it('and each has run once', async () => {
    const ids = pools.calls.slice(-100).map(({ activationId }) => activationId);
    expect(await invokersThatRan(testbed, ids)).toHaveLength(100);
    const lines = (await testbed.compose(['logs', 'invoker'])).split('\n');
    const faults = /\[WhiskRank\] internal error|java\.util\.NoSuchElement|scala\.MatchError/;
    expect(lines.filter((line) => faults.test(line))).toEqual([]);
  });
});

describe('Pekko-era images', () => {
  beforeAll(async () => {
    const variables = { WHISKRANK_OPENWHISK_TAG: PEKKO_TAG };
    await testbed.compose(['build', 'controller', 'invoker'], variables);
    await testbed.up(variables);
    expect(await testbed.compose(['exec', '-T', 'invoker', 'ls', '/invoker/lib'])).toContain(
      'pekko-actor',
    );
    await pools.untilKeptBy(1, 'whiskrank');
  });

  // The invokers have just come up, so the action need not wait for its appointment.
  testPreparing('timedAgain', ['new-invoker', 'appointment']);

  it('report the true pool through evictions', async () => {
    await underLoad(() => sleep(10_000));
    for (const id of [0, 1]) await pools.untilTrue(id);
    pools.expectNoExtraRun();
  });
});
