import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { percentile, sum } from '../../lib/statistics';
import { CLI_ARGUMENTS } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import { sharedData } from '../support/shared-data';
import { describeHolding } from './holding';
import {
  invokersThatRan,
  placements,
  redisTrafficDuring,
  samplesDuring,
} from '../../benchmarks/support/testbed/observers';
import { Operator } from './operator';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { checkRequirements, PEKKO_TAG } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { Wsk } from '../../benchmarks/support/testbed/wsk';

// One cluster serves every test, because it takes minutes to start. They run in order.
jest.setTimeout(45 * MINUTE_MS);

const INVOKER_IDS = [0, 1, 2, 3];
const TRACE = sharedData('test', 'invocations.csv');
const MODEL = 'models/whiskrank.onnx';
const HASHED_ACTIONS = ['ant', 'bee', 'crow', 'deer', 'eel', 'fox', 'zoo/goat', 'zoo/hare'];
const INCREMENT = 'function main({ n = 0 }) { console.log("got", n); return { n: n + 1 }; }';
const SPIN = `function main({ ms }) {
  const usedUs = ({ user, system }) => user + system;
  while (usedUs(process.cpuUsage()) < ms * 1000);
  return {};
}`;

let folder: string;
let testbed: Testbed;
let wsk: Wsk;

beforeAll(async () => {
  await checkRequirements(`openwhisk/controller:${PEKKO_TAG}`);
  folder = mkdtempSync(join(tmpdir(), 'whiskrank-openwhisk-'));
  wsk = new Wsk(folder);
  testbed = await Testbed.create();
  await testbed.start({ WHISKRANK_POLICY: '' });

  const log = await testbed.compose(['logs', '--no-log-prefix', 'ready']);
  say(log.replace(/--auth .*/, '--auth ...'));
  await wsk.run(...(/wsk (property set .*)/.exec(log)?.[1] ?? 'no-line-in-the-log').split(' '));
  await wsk.run('package', 'create', 'zoo');
  for (const name of ['increment', ...HASHED_ACTIONS]) await wsk.create(name, INCREMENT);
  await wsk.create('spin', SPIN);
});

afterAll(async () => {
  if (folder) rmSync(folder, { recursive: true, force: true });
  await testbed?.destroy();
});

/** Gives the calls' ids. */
async function invokeInTurn(names: string[]): Promise<string[]> {
  const callIds: string[] = [];
  for (const name of names) {
    const { activationId, response } = await wsk.invoke(name);
    expect(response.result).toEqual({ n: 1 });
    callIds.push(activationId);
  }
  return callIds;
}

/** The plugin's breaker may still be open after a restart, so the first calls can fall back. */
async function untilTheAgentPlaces(): Promise<string> {
  return eventually(async () => {
    const [callId] = await invokeInTurn(['increment']);
    expect((await placements(testbed)).get(callId!)?.fallback).toBeNull();
    return callId!;
  });
}

/** The call whose answer this one followed, which is itself unless that was a standing answer. */
function deciderOf(placed, id) {
  const { action, seq, standing } = placed.get(id) ?? {};
  const isAsked = (one) => one.action.name === action.name && one.seq < seq && !one.standing;
  return standing ? [...placed.values()].findLast(isAsked).callId : id;
}

/** Checks that `policy` chose for every call and that each ran there; gives the invokers. */
async function expectPlacedBy(policy: string, callIds: string[]): Promise<number[]> {
  const ran = await invokersThatRan(testbed, callIds);
  const placed = await placements(testbed);
  const { decisions } = await testbed.trajectories();
  const seen = callIds.map((id) => {
    const decision = decisions.get(deciderOf(placed, id));
    const { fallback } = placed.get(id) ?? {};
    return { fallback, policy: decision?.policy, invoker: decision?.ranked[0] };
  });
  expect(seen).toEqual(ran.map((invoker) => ({ fallback: null, policy, invoker })));
  return ran;
}

describe('wsk', () => {
  it('invokes an action and waits for its result', async () => {
    expect((await wsk.invoke('increment', { n: 41 })).response.result).toEqual({ n: 42 });
  });

  it('invokes without waiting, and finds the result and the log later', async () => {
    const callId = await wsk.fire('increment', { n: 6 });
    const { response, logs } = await eventually(() => wsk.activation(callId));
    expect(response.result).toEqual({ n: 7 });
    expect(logs).toEqual([expect.stringContaining('got 6')]);
  });

  it('invokes a sequence, whose steps each pass through the plugin', async () => {
    await wsk.run('action', 'create', 'thrice', '--sequence', 'increment,zoo/goat,increment');
    const { response, logs: stepIds } = await wsk.invoke('thrice');
    expect(response.result).toEqual({ n: 3 });
    const placed = await placements(testbed);
    const invokers = stepIds.map((id) => placed.get(id)?.invoker);
    expect(invokers).toHaveLength(3);
    expect(invokers).toEqual(await invokersThatRan(testbed, stepIds));
  });

  it("lists every kind of entity through the testbed's views", async () => {
    await wsk.run('trigger', 'create', 'bell');
    await wsk.run('rule', 'create', 'ring', 'bell', 'increment');
    await wsk.run('package', 'bind', 'zoo', 'annex');
    const { activationId } = await wsk.invoke('annex/hare');
    await eventually(async () => {
      const listing = await wsk.run('list');
      for (const name of ['zoo', 'annex', 'zoo/goat', 'increment', 'bell', 'ring']) {
        expect(listing).toContain(`/guest/${name} `);
      }
      expect(await wsk.run('activation', 'list')).toContain(activationId);
      expect(await wsk.run('activation', 'list', 'annex/hare')).toContain(activationId);
    });
  });
});

describe('the ONNX model', () => {
  it('places 99 % of a replay, none is lost, and each runs where it was sent', async () => {
    const hasTrace = existsSync(TRACE);
    if (!hasTrace) say(`WARNING: ${TRACE} IS ABSENT, SO THE ARRIVALS ARE SYNTHETIC.`);
    const callsPath = join(folder, 'calls.jsonl');
    const options = ['--min-calls', '200', '--json', '--calls-out', callsPath];
    if (hasTrace) options.push('--trace', TRACE);
    const output = await run(process.execPath, [...CLI_ARGUMENTS, 'replay', ...options], {
      environment: await testbed.replayVariables(),
      timeoutMs: 40 * MINUTE_MS,
    });
    const report = JSON.parse(output);
    say(`Replay: ${JSON.stringify({ ...report, functions: undefined })}`);
    expect(report.calls).toBeGreaterThanOrEqual(200);
    expect(report).toMatchObject({ completed: report.calls, lost: 0, synthetic: !hasTrace });

    const lines = readFileSync(callsPath, 'utf8').trim().split('\n');
    const callIds: string[] = lines.map((line) => JSON.parse(line).activationId);
    const { decisions, outcomes } = await eventually(async () => {
      const log = await testbed.trajectories();
      expect(callIds.filter((id) => !log.outcomes.has(id))).toEqual([]);
      return log;
    });
    const ends = callIds.map((id) => outcomes.get(id)!);
    expect(await invokersThatRan(testbed, callIds)).toEqual(ends.map(({ invoker }) => invoker));

    const model = createHash('sha256').update(readFileSync(MODEL)).digest('hex');
    const placed = await placements(testbed);
    const modelOf = (callId) => decisions.get(deciderOf(placed, callId))?.model;
    const byModel = ends.filter(
      ({ callId, fallback }) => fallback === null && modelOf(callId) === model,
    );
    const waitsMs = ends.map(({ waitedMs }) => waitedMs);
    const figures = {
      calls: ends.length,
      byModel: byModel.length,
      fallbacks: ends.flatMap(({ fallback }) => fallback ?? []),
      byInvoker: INVOKER_IDS.map((id) => ends.filter(({ invoker }) => invoker === id).length),
      waitedMs: { median: percentile(waitsMs, 0.5), p99: percentile(waitsMs, 0.99) },
    };
    say(`Placements: ${JSON.stringify(figures)}`);
    expect(byModel.length / ends.length).toBeGreaterThanOrEqual(0.99);
    await expectPlacedBy(
      'whiskrank-hold',
      byModel.map(({ callId }) => callId),
    );
  });
});

describe('the collectors', () => {
  it('all reach the agent, and only the busy invoker looks busy', async () => {
    let callId = '';
    const samples = await samplesDuring(testbed, async () => {
      callId = await wsk.fire('spin', { ms: 4000 });
      await eventually(() => wsk.activation(callId), 2 * MINUTE_MS);
    });
    const [busy] = await invokersThatRan(testbed, [callId]);
    const byInvoker = INVOKER_IDS.map((id) => samples.filter(({ invoker }) => invoker === id));
    const cpuMs = byInvoker.map((own) =>
      sum(own.map(({ metrics }) => metrics.cpu_user + metrics.cpu_kernel)),
    );
    say(`Samples: ${JSON.stringify({ busy, cores: samples[0]?.cores, cpuMs })}`);
    expect(cpuMs.map((ms) => ms > 2000)).toEqual(INVOKER_IDS.map((id) => id === busy));
    expect(samples.flatMap(({ missing }) => missing)).not.toContain('cpu_load_avg');

    const { invokers, kafka } = await testbed.agentStatus();
    expect(kafka).toBe('connected');
    expect(invokers).toMatchObject(
      INVOKER_IDS.map((id) => ({ id, sampleAgeMs: expect.any(Number) })),
    );
  });
});

describe('secrets', () => {
  const parameter = randomUUID();

  it('never pass through Redis', async () => {
    const auth = (await testbed.replayVariables()).WHISKRANK_OPENWHISK_AUTH!;
    let callId = '';
    const traffic = await redisTrafficDuring(testbed, async () => {
      callId = (await wsk.invoke('increment', { password: parameter })).activationId;
      await wsk.invoke('increment');
    });
    expect(traffic).toMatch(new RegExp(`(?=.*"arrived").*${callId}`));
    for (const secret of [parameter, ...auth.split(':')]) expect(traffic).not.toContain(secret);
  });

  it("are in no log, but for the key in the user's line", async () => {
    const variables = await testbed.replayVariables();
    const lines = (await testbed.compose(['logs'])).split('\n');
    const linesWith = (secret: string) => lines.filter((line) => line.includes(secret));
    expect(linesWith(variables.WHISKRANK_COUCHDB_PASSWORD!)).toEqual([]);
    expect(linesWith(parameter)).toEqual([]);
    expect(linesWith(variables.WHISKRANK_OPENWHISK_AUTH!.split(':')[1]!)).toEqual([
      expect.stringContaining('wsk property set'),
    ]);
  });
});

describe('without the agent', () => {
  it('calls still succeed, and it takes over again when restarted', async () => {
    await testbed.compose(['stop', 'agent']);
    const callIds = await invokeInTurn(Array(6).fill('increment'));
    const placed = await placements(testbed);
    for (const id of callIds) expect(placed.get(id)?.fallback).toMatch(/^(timeout|breaker-open)$/);

    await testbed.up({ WHISKRANK_POLICY: '' });
    await expectPlacedBy('whiskrank-hold', [await untilTheAgentPlaces()]);
  });
});

describe('a restart', () => {
  it('of one invoker leaves the view in agreement with Docker within 30 s', async () => {
    await testbed.up();
    const [id] = await invokersThatRan(testbed, [await untilTheAgentPlaces()]);
    const count = async () => ({
      view: (await testbed.agentStatus()).invokers[id!]!.idleContainers,
      docker: (await testbed.actionContainers(id)).length,
    });
    const expectAgreement = async () => {
      const { view, docker } = await count();
      expect(view).toBe(docker);
    };
    const before = await count();
    expect(Math.min(before.view, before.docker)).toBeGreaterThan(0);

    await testbed.restartInvoker(id!);
    await eventually(expectAgreement, 30_000);
    // The lost containers must not come back once the invoker is heard again.
    const ping = ['--index', `${id! + 1}`, 'invoker', 'curl', '--fail', '127.0.0.1:8080/ping'];
    await eventually(() => testbed.compose(['exec', '-T', ...ping]), 3 * MINUTE_MS);
    await setTimeout(5000);
    await eventually(expectAgreement, 30_000);
  });

  it('of everything keeps the off switch and a swap, and no container in the view', async () => {
    const operator = await Operator.connect(testbed);
    await operator.invoke();
    await operator.whiskrank('swap hiku');
    await operator.whiskrank('rollout off');
    try {
      for (const commands of [['stop', 'start'], ['down']]) {
        for (const command of commands) await testbed.compose([command]);
        await testbed.up();
        const { policy, invokers } = await testbed.agentStatus();
        expect(policy).toBe('hiku');
        // An invoker has only the container of OpenWhisk's health test.
        expect(invokers.filter(({ idleContainers }) => idleContainers > 1)).toEqual([]);
        expect(await operator.fallbacksOf(await operator.invokeInTurn(2))).toEqual(['off']);
      }
    } finally {
      await operator.whiskrank('swap --back');
      await operator.whiskrank('rollout on');
    }
    await expectPlacedBy('whiskrank-hold', [await untilTheAgentPlaces()]);
  });
});

describe('invokers of unequal memory', () => {
  it('get no call that is too large for them, even while the large one is full', async () => {
    await testbed.up({ WHISKRANK_INVOKER_MEMORY_MB: '256;256;1024;256' });
    await untilTheAgentPlaces();
    const { invokers } = await testbed.agentStatus();
    expect(invokers.map(({ memoryMb }) => memoryMb)).toEqual([256, 256, 1024, 256]);

    await wsk.create('large', SPIN, '--memory', '512');
    const callIds = await Promise.all(
      Array.from({ length: 8 }, () => wsk.fire('large', { ms: 500 })),
    );
    expect(await invokersThatRan(testbed, callIds)).toEqual(callIds.map(() => 2));
    const placed = await placements(testbed);
    expect(callIds.map((id) => placed.get(id)?.fallback)).toContain(null);
  });
});

describeHolding(() => ({ testbed, wsk, folder, untilTheAgentPlaces }));

describe('WHISKRANK_POLICY', () => {
  it("takes a user's own model file", async () => {
    const models = mkdtempSync(join(folder, 'models-'));
    chmodSync(models, 0o755);
    copyFileSync('models/faasrank.onnx', join(models, 'mine.onnx'));
    await testbed.up({ WHISKRANK_MODEL_DIR: models, WHISKRANK_POLICY: 'mine.onnx' });
    await expectPlacedBy('mine.onnx', [await untilTheAgentPlaces()]);
  });

  it('round-robin goes through the invokers in turn', async () => {
    await testbed.up({ WHISKRANK_POLICY: 'round-robin' });
    await untilTheAgentPlaces();
    const ran = await expectPlacedBy('round-robin', await invokeInTurn(Array(8).fill('increment')));
    say(`Round-robin: ${ran}`);
    expect(ran).toEqual(ran.map((_, turn) => (ran[0]! + turn) % INVOKER_IDS.length));
  });

  it('hashing picks the same invokers as the stock balancer', async () => {
    const names = [...HASHED_ACTIONS, ...HASHED_ACTIONS];
    await testbed.up({ WHISKRANK_POLICY: 'hashing' });
    await untilTheAgentPlaces();
    const hashed = await expectPlacedBy('hashing', await invokeInTurn(names));
    expect(new Set(hashed).size).toBeGreaterThan(2);

    await testbed.up({ WHISKRANK_POLICY: 'hashing', WHISKRANK_BALANCER: 'stock' });
    const log = await testbed.compose(['logs', 'controller']);
    expect(log).toContain('loadbalancer initialized: ShardingContainerPoolBalancer');
    expect(log).not.toContain('WhiskRank');
    const stock = await invokersThatRan(testbed, await invokeInTurn(names));
    say(`Hashing: ${hashed}\nStock:   ${stock}`);
    expect(hashed).toEqual(stock);
  });
});

describe('docker compose down', () => {
  it('leaves no action container, even of an invoker that was killed', async () => {
    expect(await testbed.actionContainers()).not.toEqual([]);
    await testbed.compose(['kill', 'invoker']);
    await testbed.compose(['down']);
    expect(await testbed.actionContainers()).toEqual([]);
  });
});

describe('a Pekko-era controller, on the same volumes with two invokers', () => {
  it('knows the old key and actions, and places a call through the agent', async () => {
    const variables = { WHISKRANK_CONTROLLER_TAG: PEKKO_TAG, WHISKRANK_INVOKERS: '2' };
    await testbed.compose(['build', 'controller'], variables);
    await testbed.up({ ...variables, WHISKRANK_POLICY: 'whiskrank' });
    const jars = await testbed.compose(['exec', '-T', 'controller', 'ls', '/controller/lib']);
    expect(jars).toContain('pekko-actor');

    await expectPlacedBy('whiskrank', [await untilTheAgentPlaces()]);
    expect((await testbed.agentStatus()).invokers.map(({ id }) => id)).toEqual([0, 1]);
  });
});
