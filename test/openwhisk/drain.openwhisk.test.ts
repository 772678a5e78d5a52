import { setTimeout as sleep } from 'node:timers/promises';
import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { eventually } from '../../benchmarks/support/eventually';
import { MINUTE_MS, say } from '../../benchmarks/support/processes';
import { placements } from '../../benchmarks/support/testbed/observers';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { percentile } from '../../lib/statistics';
import { Operator } from './operator';
import { checkRequirements } from './requirements';

// One cluster serves every test. They run in order, and the last stops the agent.
jest.setTimeout(20 * MINUTE_MS);

const INVOKERS = [0, 1, 2];
const HOLD_LIMIT_MS = 5000;
/** The actions' time limit. By default `drain` would wait until the controller is five minutes old. */
const LONGEST_CALL = '--longest-call-seconds 60';
const RUN_MS = 50;
const GAP_MS = 250;
const PREPARED = ['ready0', 'ready1', 'ready2'];
const ACTIONS = [...PREPARED, 'plain0', 'plain1', 'plain2'];
const CODE = `async function main({ ms }) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  return {};
}`;

let testbed: Testbed;
let operator: Operator;
let url: string;
let auth: string;
let coldStartMs: number;

beforeAll(async () => {
  await checkRequirements();
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: 'whiskrank-drain',
    WHISKRANK_INVOKERS: `${INVOKERS.length}`,
    WHISKRANK_INVOKER_MEMORY_MB: '1536',
  });
  await testbed.start();
  operator = await Operator.connect(testbed);
  ({ WHISKRANK_OPENWHISK_URL: url, WHISKRANK_OPENWHISK_AUTH: auth } =
    await testbed.replayVariables());
  const coldMs = [];
  for (const name of ACTIONS) {
    const annotations = PREPARED.includes(name) ? { 'whiskrank-prepare': true } : {};
    const limits = { memoryMb: 128, timeoutMs: 60_000, logsMb: 0 };
    await new OpenWhiskApi({ url, auth }).putAction(name, {
      ...{ kind: 'nodejs:20', code: CODE, annotations, ...limits },
    });
    coldMs.push((await invoke(name)).ms);
  }
  coldStartMs = percentile(coldMs, 0.5);
  await underLoad(() => sleep(30_000));
});

afterAll(() => testbed?.destroy());

async function invoke(name, ms = RUN_MS) {
  const startedMs = performance.now();
  const reply = await fetch(`${url}/api/v1/namespaces/_/actions/${name}?blocking=true`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(auth)}`, 'content-type': 'application/json' },
    body: JSON.stringify({ ms }),
    signal: AbortSignal.timeout(70_000),
  });
  const { activationId: id, annotations = [] } = await reply.json();
  const isCold = annotations.some(({ key }) => key === 'initTime');
  const endedMs = performance.now();
  return { id, name, status: reply.status, isCold, startedMs, endedMs, ms: endedMs - startedMs };
}

/** Calls the actions in turn at a steady rate, whether or not answers come, until `work` ends. */
async function underLoad(work) {
  const calls = [];
  const timer = setInterval(
    () => calls.push(invoke(ACTIONS[calls.length % ACTIONS.length])),
    GAP_MS,
  );
  await work().finally(() => clearInterval(timer));
  return Promise.all(calls);
}

/** Gives the span in which the invoker was said to be safe to stop. */
async function maintain(id) {
  // The last invoker is all of OpenWhisk's pool for blackbox actions.
  const despite = id === INVOKERS.at(-1) ? ' --despite blackbox' : '';
  expect(await operator.whiskrank(`drain ${id} ${LONGEST_CALL}${despite}`)).toContain(
    'safe to stop',
  );
  const fromMs = performance.now();
  await testbed.restartInvoker(id);
  const toMs = performance.now();
  expect(await operator.whiskrank(`undrain ${id} --over-seconds 10`)).toContain('returning');
  await sleep(10_000);
  return { id, fromMs, toMs };
}

async function expectNoHarm(calls, spans) {
  const timesMs = calls.map(({ ms }) => ms);
  const coldOf = (isPrepared) =>
    calls.filter(({ name, isCold }) => isCold && PREPARED.includes(name) === isPrepared).length;
  say(
    `${calls.length} calls: median ${percentile(timesMs, 0.5).toFixed(0)} ms, ` +
      `p99 ${percentile(timesMs, 0.99).toFixed(0)} ms, slowest ${Math.max(...timesMs).toFixed(0)} ms; ` +
      `a cold start takes ${coldStartMs.toFixed(0)} ms; ${coldOf(true)} cold starts of the ` +
      `actions that may be prepared, and ${coldOf(false)} of the others`,
  );
  expect(calls.filter(({ status }) => status !== 200)).toEqual([]);
  expect(calls.filter(({ ms }) => ms > coldStartMs + HOLD_LIMIT_MS)).toEqual([]);
  await operator.fallbacksOf(calls.map(({ id }) => id));
  const placed = await placements(testbed);
  for (const { id, fromMs, toMs } of spans) {
    const meanwhile = calls.filter(({ endedMs }) => endedMs > fromMs && endedMs < toMs);
    expect(meanwhile.length).toBeGreaterThan(0);
    expect(meanwhile.filter((call) => placed.get(call.id).invoker === id)).toEqual([]);
  }
  return placed;
}

it('refuses an unknown invoker, and the only one for blackbox actions', async () => {
  await operator.whiskrank('drain 17', 1);
  await operator.whiskrank(`drain ${INVOKERS.at(-1)}`, 1);
  expect(await operator.whiskrank('drain')).toContain('No invoker is drained');
});

it('drains and restarts every invoker in turn, with no failed or slow call', async () => {
  const spans = [];
  const calls = await underLoad(async () => {
    for (const id of INVOKERS) spans.push(await maintain(id));
  });
  const placed = await expectNoHarm(calls, spans);
  expect(new Set(calls.map(({ id }) => placed.get(id).invoker)).size).toBe(INVOKERS.length);
  const coldStartsOf = (names) => calls.filter((call) => call.isCold && names.includes(call.name));
  expect(2 * coldStartsOf(PREPARED).length).toBeLessThan(coldStartsOf(ACTIONS).length);
});

it('calls an invoker safe to stop only when its calls have ended', async () => {
  const long = invoke('plain0', 20_000);
  const { id } = await eventually(async () => {
    const busy = (await testbed.agentStatus()).invokers.find((one) => one.callsInFlight > 0);
    expect(busy).toBeDefined();
    return busy;
  });
  await operator.whiskrank(`drain ${id} ${LONGEST_CALL} --despite blackbox`);
  expect((await long).endedMs).toBeLessThan(performance.now() - 1000);
  await operator.whiskrank(`undrain ${id} --now`);
});

it('does the same with the agent down', async () => {
  await operator.stopAgent();
  const warm = await underLoad(() => sleep(10_000));
  expect(await operator.fallbacksOf(warm.map(({ id }) => id))).not.toContain(null);
  const home = (await placements(testbed)).get(warm.at(-1).id).invoker;
  const spans = [];
  const calls = await underLoad(async () => {
    spans.push(await maintain(home));
    await sleep(3000);
  });
  const placed = await expectNoHarm(calls, spans);
  const last = calls.findLast(({ name }) => name === warm.at(-1).name);
  expect(placed.get(last.id).invoker).toBe(home);
});
