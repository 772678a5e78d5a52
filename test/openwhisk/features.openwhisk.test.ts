import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { OutcomeRecord } from '../../core/protocol/trajectory-format';
import { eventually } from '../../benchmarks/support/eventually';
import {
  BLACKBOX_INVOKERS,
  CLUSTERED_VARIABLES,
  ClusteredControllers,
  CONTROLLER_SERVICES,
  CONTROLLERS,
  MANAGED_INVOKERS,
  witness,
  type Call,
} from './clustered';
import {
  invokersThatRan,
  placements,
  redisTrafficDuring,
} from '../../benchmarks/support/testbed/observers';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { Wsk } from '../../benchmarks/support/testbed/wsk';

// One cluster serves every test. They run in order, and the last two look back on the others.
jest.setTimeout(30 * MINUTE_MS);

const INVOKER_MEMORY_MB = 1024;
const ACTION_MEMORY_MB = 128;
const CONCURRENCY = 4;
/** OpenWhisk sets its in-flight gauges every 10 s. */
const LONGER_THAN_A_GAUGE_PERIOD_MS = 14_000;

let folder: string;
let testbed: Testbed;
let wsk: Wsk;
let controllers: ClusteredControllers;
let redisTraffic = '';

beforeAll(async () => {
  await checkRequirements();
  folder = mkdtempSync(join(tmpdir(), 'whiskrank-openwhisk-'));
  wsk = new Wsk(folder);
  testbed = await Testbed.create(CLUSTERED_VARIABLES);
  await testbed.start();

  const line = await testbed.compose(['exec', '-T', 'ready', 'testbed', 'wsk']);
  await wsk.run(...line.trim().split(' ').slice(1));
  controllers = await ClusteredControllers.connect(testbed, randomUUID());
});

afterAll(async () => {
  if (folder) rmSync(folder, { recursive: true, force: true });
  await testbed?.destroy();
});

/** A test whose Redis commands are kept, for the search for secrets. */
function monitored(test: () => Promise<void>): () => Promise<void> {
  return async () => {
    redisTraffic += await redisTrafficDuring(testbed, test);
  };
}

const logOf = (...services: string[]) => testbed.compose(['logs', '--no-log-prefix', ...services]);

async function imageOf(container: string): Promise<string> {
  return (await run('docker', ['inspect', '--format', '{{.Config.Image}}', container])).trim();
}

/** For calls made one after another, where no race can excuse a wrong guess. */
function expectRightGuesses(ends: OutcomeRecord[]): void {
  const wasCold = ends.map(({ timing }) => timing && timing.initMs > 0);
  expect(ends.map(({ guessedCold }) => guessedCold)).toEqual(wasCold);
}

describe('two controllers', () => {
  it('form one cluster', async () => {
    for (const service of CONTROLLER_SERVICES) {
      await eventually(async () => {
        const changes = (await logOf(service)).matchAll(/cluster size changed from \d+ to (\d+)/g);
        expect([...changes].at(-1)?.[1]).toBe('2');
      });
    }
  });

  it(
    'are answered by one agent, which knows the containers that either has warmed',
    monitored(async () => {
      await wsk.create('plain', witness());
      const calls = await controllers.invokeInTurn('plain', 8);
      expectRightGuesses(await controllers.expectPlacedByAgent(calls, MANAGED_INVOKERS));
      const [first, second] = CONTROLLERS.map((id) => calls.filter((c) => c.controller === id));
      const sharing = first!.filter((a) => second!.some((b) => a.container === b.container));
      expect(sharing).not.toEqual([]);
    }),
  );
});

describe('a blackbox action', () => {
  let image: string;

  beforeAll(async () => {
    // An invoker that cannot pull a tag other than `latest` runs the local image. The agent's port
    // stands for the registry, so that the pull fails at once and stays on this host. OpenWhisk's
    // bypass-pull-for-local-images would not do, as it moves the action to the managed pool.
    image = `${testbed.address('AGENT')}/blackbox:1`;
    const { services } = JSON.parse(await testbed.compose(['config', '--format', 'json']));
    await run('docker', ['tag', services.runtime.image, image]);
  });

  afterAll(() => run('docker', ['rmi', image]));

  it(
    'runs its own image in the blackbox pool',
    monitored(async () => {
      await wsk.create('boxed', witness(), '--docker', image);
      const calls = await controllers.invokeInTurn('boxed', 6);
      expectRightGuesses(await controllers.expectPlacedByAgent(calls, BLACKBOX_INVOKERS));
      expect(await imageOf(calls[0]!.container)).toBe(image);
    }),
  );
});

describe('a stem cell', () => {
  it(
    'takes the first call of an action of its size, and then stays warm for it',
    monitored(async () => {
      const filters = ['--filter', 'name=prewarm_nodejs20'];
      const stemCells = (await run('docker', ['ps', '--quiet', ...filters])).split('\n');
      await wsk.create('stemmed', witness(), '--memory', '256');
      const calls = await controllers.invokeInTurn('stemmed', 6);
      const ends = await controllers.expectPlacedByAgent(calls, MANAGED_INVOKERS);
      expect(calls.filter(({ container }) => !stemCells.includes(container))).toEqual([]);
      expectRightGuesses(ends);
    }),
  );
});

describe('concurrency above 1', () => {
  it(
    'lets calls share a container, whose memory the agent reserves once',
    monitored(async () => {
      await wsk.create('shared', witness(), '--concurrency', `${CONCURRENCY}`);
      const first = await controllers.invoke(0, 'shared');
      const count = 2 * CONCURRENCY;
      const [burst, invokers] = await Promise.all([
        controllers.invokeAtOnce('shared', count, 5000),
        controllers.untilInFlight(count),
      ]);
      await controllers.expectPlacedByAgent([first, ...burst], MANAGED_INVOKERS);
      expect(Math.max(...burst.map(({ together }) => together))).toBe(CONCURRENCY);
      expect(invokers.map(({ unreservedMb }) => INVOKER_MEMORY_MB - unreservedMb)).toEqual(
        invokers.map(
          ({ callsInFlight }) => Math.ceil(callsInFlight / CONCURRENCY) * ACTION_MEMORY_MB,
        ),
      );
    }),
  );
});

describe('an action that is updated under load', () => {
  it(
    'runs both versions through both controllers, and no call fails',
    monitored(async () => {
      await wsk.create('changing', witness(1));
      const calls: Call[] = [];
      let isLoaded = true;
      const load = [...CONTROLLERS, ...CONTROLLERS].map(async (controller) => {
        while (isLoaded) calls.push(await controllers.invoke(controller, 'changing', 200));
      });
      const untilBothRan = (version: number) =>
        eventually(() => {
          for (const id of CONTROLLERS) {
            const own = calls.filter((call) => call.controller === id && call.version === version);
            expect(own.length).toBeGreaterThanOrEqual(10);
          }
        }, 2 * MINUTE_MS);
      const update = async () => {
        await untilBothRan(1);
        await wsk.create('changing', witness(2));
        await untilBothRan(2);
      };
      await Promise.all([...load, update().finally(() => (isLoaded = false))]);

      const ends = await controllers.expectPlacedByAgent(calls, MANAGED_INVOKERS);
      // The old version's containers must not pass for warm.
      const outcomes = new Map(ends.map((end) => [end.callId, end]));
      const placed = [...(await placements(testbed)).values()];
      const { revision } = placed.at(-1)!.action;
      const updated = placed.filter(({ action }) => action.revision === revision);
      expect(updated.length).toBeLessThan(calls.length);
      for (const id of new Set(updated.map(({ invoker }) => invoker))) {
        const first = updated.find(({ invoker }) => invoker === id)!;
        expect(outcomes.get(first.callId)!.guessedCold).toBe(true);
      }
    }),
  );
});

describe('afterwards', () => {
  // Not /activation/count, which the ef725a6 controller does not have.
  const gauges = (name: string) =>
    Promise.all(
      CONTROLLERS.map((id) =>
        controllers.metric(id, `gauge_loadbalancer_${name}_counter`, `controller_id="${id}"`),
      ),
    );

  it(
    'no call has run twice, and neither the controllers nor the agent still count one',
    monitored(async () => {
      // One more call each, so that the zeros that follow cannot be old readings.
      const [last] = await Promise.all([
        controllers.invokeAtOnce('plain', CONTROLLERS.length, LONGER_THAN_A_GAUGE_PERIOD_MS),
        eventually(async () => expect(await gauges('activationsInflight')).toEqual([1, 1])),
      ]);
      await controllers.expectPlacedByAgent(last, MANAGED_INVOKERS);
      await invokersThatRan(
        testbed,
        controllers.calls.map(({ callId }) => callId),
      );
      await eventually(async () => {
        expect(await gauges('activationsInflight')).toEqual([0, 0]);
        expect(await gauges('memoryInflight')).toEqual([0, 0]);
      });
      expect((await testbed.agentStatus()).invokers).toMatchObject(
        [...MANAGED_INVOKERS, ...BLACKBOX_INVOKERS].map((id) => ({
          id,
          callsInFlight: 0,
          unreservedMb: INVOKER_MEMORY_MB,
        })),
      );
      for (const id of CONTROLLERS) {
        const name = 'counter_loadbalancer_whiskrank_counter_total';
        expect(await controllers.metric(id, name, 'kind="agent-decision"')).toBeGreaterThan(0);
      }
    }),
  );

  it('no parameter, result or API key has reached Redis or a log', async () => {
    const { auth, secret, calls } = controllers;
    const controllerLines = (await logOf(...CONTROLLER_SERVICES)).split('\n');
    const texts = {
      redis: redisTraffic,
      trajectories: await testbed.trajectoryText(),
      plugin: controllerLines.filter((line) => line.includes('[WhiskRank')).join('\n'),
      agent: await logOf('agent'),
    };
    // An empty capture would pass the search.
    for (const text of [texts.redis, texts.trajectories]) {
      expect(calls.filter(({ callId }) => !text.includes(callId))).toEqual([]);
    }
    expect(texts.plugin).toContain('the agent placed activation');
    expect(texts.agent).toContain('whiskrank');

    const secrets = [secret, ...auth.split(':'), btoa(auth)];
    const leaks = Object.entries(texts).filter(([, text]) => secrets.some((s) => text.includes(s)));
    expect(leaks.map(([place]) => place)).toEqual([]);
  });
});
