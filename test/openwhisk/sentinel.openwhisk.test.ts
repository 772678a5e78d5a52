import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import { eventually } from '../../benchmarks/support/eventually';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import {
  invokersThatRan,
  placements,
  reports,
  withRedis,
  type RedisPlace,
} from '../../benchmarks/support/testbed/observers';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../core/protocol/redis-keys';
import { SelectorClient } from '../../selection/client/client';
import { ask } from '../support/servers/sentinels';
import { Operator } from './operator';
import { checkRequirements } from './requirements';

// One cluster serves every test. They run in order: each moves the primary to the other server.
jest.setTimeout(20 * MINUTE_MS);

const PROJECT = 'whiskrank-sentinel';
const SENTINELS = ['sentinel-a', 'sentinel-b', 'sentinel-c'];
const INVOKER_IDS = [0, 1];
const LOAD = { callers: 3, ms: 100 };
const TASK = 'echo';
const MAX_RETURN_MS = 5000;
/** The load goes on for this long after a failover, so that a relapse would show. */
const AFTERMATH_MS = 15_000;
const SAMPLE_INTERVAL_MS = 100;
const keys = redisKeys(DEFAULT_REDIS_PREFIX);

interface Sample {
  readonly atMs: number;
  readonly endedCalls: number;
  readonly answers: number;
}

let testbed: Testbed;
let operator: Operator;
let selector: SelectorClient;
let sentinelUrls: string[];
let replica: RedisPlace;

const published = async (service: string, port: number): Promise<string> =>
  (await testbed.compose(['port', service, `${port}`])).trim();

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: PROJECT,
    COMPOSE_FILE: ['docker-compose.yml', 'test/openwhisk/sentinel.compose.yml'].join(delimiter),
    WHISKRANK_INVOKERS: `${INVOKER_IDS.length}`,
    // So that a fallback means a lost decision, and not a host that is short of CPU.
    WHISKRANK_TIMEOUT_MS: '1000',
  });
  await testbed.start();
  operator = await Operator.connect(testbed);
  const addresses = await Promise.all(SENTINELS.map((name) => published(name, 26_379)));
  sentinelUrls = addresses.map((address) => `redis://${address}`);
  const replicaAddress = await published('replica', 6379);
  replica = { address: () => replicaAddress };

  const variables = await testbed.replayVariables();
  const { WHISKRANK_OPENWHISK_URL: url, WHISKRANK_OPENWHISK_AUTH: auth } = variables;
  await new OpenWhiskApi({ url, auth }).putAction('variant', {
    ...{ kind: 'nodejs:20', code: 'const main = () => ({});' },
    ...{ memoryMb: 128, timeoutMs: 60_000, logsMb: 0 },
    annotations: { 'whiskrank-task': TASK, 'whiskrank-accuracy': 0.5 },
  });
  const selectorUrl = `http://${testbed.address('SELECTOR')}`;
  selector = new SelectorClient({ selectorUrl, openWhiskUrl: url, auth });
  await eventually(() => selector.ask({ task: TASK }));
});

afterAll(() => testbed?.destroy());

const namedPrimaries = (): Promise<string[]> =>
  Promise.all(
    sentinelUrls.map(async (url) =>
      String(await ask(url, 'sentinel', 'get-master-addr-by-name', 'main')),
    ),
  );

async function expectReadyToFailOver(): Promise<void> {
  for (const url of sentinelUrls) {
    expect(await ask(url, 'sentinel', 'ckquorum', 'main')).toMatch(/^OK 3 /);
    const replicas = String(await ask(url, 'sentinel', 'replicas', 'main'));
    expect(replicas).toMatch(/flags,slave,.*master-link-status,ok/);
  }
}

async function agentAnswers(): Promise<number> {
  const signal = AbortSignal.timeout(10_000);
  const reply = await fetch(`http://${testbed.address('AGENT')}/metrics`, { signal });
  return Number(/^whiskrank_answers_total (\d+)/m.exec(await reply.text())![1]);
}

async function timeWhen(holds: () => boolean | Promise<boolean>): Promise<number> {
  return (await pollUntil(holds, Boolean, AFTERMATH_MS)) ? performance.now() : Infinity;
}

/** When each of the other parts was first seen to work through that primary. */
async function returnsOfParts(primary: RedisPlace): Promise<Record<string, number>> {
  const [invokers, collectors, selectorMs] = await Promise.all([
    withRedis(primary, (redis) =>
      timeWhen(async () => {
        const channels = await redis.pubsub('CHANNELS');
        return INVOKER_IDS.every((id) => channels.includes(keys.commandChannel(id)));
      }),
    ),
    withRedis(primary, async (redis) => {
      const heard = new Set<number>();
      redis.on('message', (_, text) => heard.add(JSON.parse(text).invoker));
      await redis.subscribe(keys.sampleChannel);
      return timeWhen(() => heard.size === INVOKER_IDS.length);
    }),
    withRedis(primary, async (redis) => {
      const figures = async () => String(await redis.hvals(keys.variantFigures('guest')));
      const before = await figures();
      return timeWhen(async () => {
        await selector.ask({ task: TASK });
        return (await figures()) !== before;
      });
    }),
  ]);
  return { invokers, collectors, selector: selectorMs };
}

/**
 * The model is back once no call falls back any more, and the agent has answered since. A call that
 * the new primary has not heard of counts as a fallback.
 */
function returnOfModel(samples: Sample[], lastFallback: number, failedOverAtMs: number): number {
  const clean = samples.find((one) => one.atMs >= failedOverAtMs && one.endedCalls > lastFallback);
  return samples.find(({ answers }) => clean && answers > clean.answers)?.atMs ?? Infinity;
}

async function failOver(successor: RedisPlace, cause: () => Promise<unknown>): Promise<void> {
  await eventually(expectReadyToFailOver, 2 * MINUTE_MS);
  const [oldPrimary] = await namedPrimaries();
  const samples: Sample[] = [];
  let [causedAtMs, failedOverAtMs] = [NaN, NaN];
  let partsAtMs: Record<string, number> = {};
  // The operator throws if any call fails.
  const callIds = await operator.underLoad(LOAD, async (soFar) => {
    await eventually(() => expect(soFar.length).toBeGreaterThan(50));
    causedAtMs = performance.now();
    await cause();
    const hasMoved = (named: string[]): boolean => named.some((one) => one !== oldPrimary);
    expect(hasMoved(await pollUntil(namedPrimaries, hasMoved, MINUTE_MS))).toBe(true);
    failedOverAtMs = performance.now();
    const sampling = async (): Promise<void> => {
      while (performance.now() < failedOverAtMs + AFTERMATH_MS) {
        const answers = await agentAnswers();
        samples.push({ atMs: performance.now(), endedCalls: soFar.length, answers });
        await sleep(SAMPLE_INTERVAL_MS);
      }
    };
    [partsAtMs] = await Promise.all([returnsOfParts(successor), sampling()]);
  });

  expect(await invokersThatRan(testbed, callIds)).toHaveLength(callIds.length);
  const placed = await placements(successor);
  const fellBack = callIds.map((id) => placed.get(id)?.fallback !== null);
  const model = returnOfModel(samples, fellBack.lastIndexOf(true), failedOverAtMs);
  const returnsMs = Object.entries({ model, ...partsAtMs }).map(
    ([part, atMs]): [string, number] => [part, Math.round(atMs - failedOverAtMs)],
  );
  say(
    `A sentinel named the new primary after ${Math.round(failedOverAtMs - causedAtMs)} ms. ` +
      `Back after that: ${returnsMs.map(([part, ms]) => `${part} ${ms} ms`).join(', ')}. ` +
      `${callIds.length} calls succeeded, and ${fellBack.filter(Boolean).length} of them fell ` +
      'back or were reported to the old primary.',
  );
  expect(returnsMs.filter(([, ms]) => ms > MAX_RETURN_MS)).toEqual([]);

  await eventually(async () => {
    const { invokers } = await testbed.agentStatus();
    expect(invokers.map(({ callsInFlight }) => callsInFlight)).toEqual([0, 0]);
    const containers = { pause: null, reportingInvokers: 2, strayInvokers: { count: 0 } };
    expect(await reports(successor)).toMatchObject({
      controllers: [{ isLive: true }],
      agents: [{ isLive: true, ready: true, unsampledInvokers: { count: 0 }, containers }],
    });
  }, 10_000);
}

test('every part finds the primary through the sentinels', async () => {
  const output = await eventually(() => operator.whiskrank('doctor --json'));
  expect(JSON.parse(output)).toMatchObject({ problems: 0 });
  expect(await operator.fallbacksOf(await operator.invokeInTurn(5))).toEqual([null]);
});

describe('a failover under load loses no call, and every part is back within 5 s', () => {
  test('when it is ordered', () =>
    failOver(replica, () => ask(sentinelUrls[0]!, 'sentinel', 'failover', 'main')));

  test('when the primary is frozen', async () => {
    const primary = `${PROJECT}-replica-1`;
    await failOver(testbed, () => run('docker', ['pause', primary])).finally(() =>
      run('docker', ['unpause', primary]),
    );
  });

  test('when the primary is killed, and a sentinel with it', () =>
    failOver(replica, () => {
      sentinelUrls.shift();
      return run('docker', ['kill', `${PROJECT}-redis-1`, `${PROJECT}-sentinel-a-1`]);
    }));
});

test('the doctor names that sentinel alone, although its name is slow to fail', async () => {
  const { findings } = JSON.parse(await operator.whiskrank('doctor --json', 1));
  expect(findings.filter(({ code }) => code.endsWith('-down'))).toMatchObject([
    { code: 'sentinel-down', message: expect.stringContaining(' sentinel-a:26379 ') },
  ]);
});
