import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { Random } from '../../../lib/random';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const ACTION = anAction();
const STEP_MS = 100;
const LIMIT_MS = 5000;

/** The action has always run for 10 ms, and its one container took a second to start. */
async function aWarmCluster(name, invokers = someInvokers(2)) {
  const definition = await resolvePolicy(name);
  const cluster = new ScriptedCluster(invokers, definition.create(new Random(1)));
  for (const startMs of [1000, ...Array(19).fill(0)]) {
    const call = cluster.place(0, ACTION);
    cluster.nowMs += startMs + 10;
    cluster.report(call, { runMs: 10, initMs: 0.2 * startMs, waitMs: 0.8 * startMs });
    cluster.complete(call);
    cluster.pass(500);
  }
  return cluster;
}

/** Of a new call, while no other completes. */
async function heldMsIn(cluster, action = ACTION) {
  const arrival = { callId: 'next', action, answerWithinMs: 50, holdWithinMs: LIMIT_MS };
  let commands = await cluster.send('arrived', arrival);
  let heldMs = 0;
  while (heldMs <= LIMIT_MS && !commands.some(({ type }) => type === 'place')) {
    heldMs += STEP_MS;
    commands = await cluster.scheduler.handle({ type: 'timer' }, (cluster.nowMs += STEP_MS));
  }
  return heldMs;
}

describe.each(['whiskrank-hold', 'hiku-hold', 'earliest-finish-hold'])('%s', (name) => {
  test('holds a call behind one that hangs for less than a start-up', async () => {
    const cluster = await aWarmCluster(name);
    cluster.place(0, ACTION);
    expect(await heldMsIn(cluster)).toBe(600);
  });

  test('holds no call behind one that has hung for a while', async () => {
    const cluster = await aWarmCluster(name);
    cluster.place(0, ACTION);
    cluster.pass(2000);
    expect(await heldMsIn(cluster)).toBe(0);
  });
});

test('a call waits a little for a container that is starting, beside one that hangs', async () => {
  const cluster = await aWarmCluster('hiku-hold');
  cluster.place(0, ACTION);
  cluster.pass(2000);
  cluster.place(0, ACTION);
  expect(await heldMsIn(cluster)).toBe(500);
});

test('the hold goes on where the cores are busy, since start-ups would slow every call', async () => {
  const cluster = await aWarmCluster('hiku-hold');
  cluster.place(0, ACTION);
  cluster.pass(3000);
  const busy = { ...aSample(0, { cpu_idle: 0 }), intervalMs: 10_000 };
  cluster.view.apply(busy, cluster.nowMs);
  expect(await heldMsIn(cluster)).toBeGreaterThan(3000);
});

test("a call is not overdue before its function's times on the clock say so", async () => {
  const cluster = await aWarmCluster('hiku-hold');
  cluster.view.profiles.set(ACTION.name, { runMs: 100, runCalls: 1, startMs: 3000, startCalls: 1 });
  cluster.place(0, ACTION);
  expect(await heldMsIn(cluster)).toBe(2000);
});

test('the hold goes on where the call could only queue', async () => {
  const cluster = await aWarmCluster('hiku-hold', someInvokers(1, { 0: { memoryMb: 256 } }));
  cluster.place(0, ACTION);
  cluster.pass(2000);
  expect(await heldMsIn(cluster)).toBeGreaterThan(4000);
});

test('the hold goes on behind a start-up that is slow', async () => {
  const cluster = await aWarmCluster('hiku-hold');
  const other = { ...ACTION, revision: '2' };
  cluster.place(0, other);
  cluster.pass(2000);
  expect(await heldMsIn(cluster, other)).toBeGreaterThan(4000);
});
