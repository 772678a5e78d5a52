import fc from 'fast-check';
import { HikuHold } from '../../../core/policies/hiku-hold';
import { WAKE } from '../../../core/protocol/events';
import { Reads } from '../../../core/view/reads';
import { startFromProfiles } from '../../../core/view/starting-profiles';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

/** Holds while `wantsToHold` says so, and otherwise takes invoker 0. */
function holdingCluster(wantsToHold) {
  const score = (request) => ({ scores: [1, 0], hold: wantsToHold(request) });
  return new ScriptedCluster(someInvokers(2), { reads: Reads.Work, holds: true, score });
}

const arrive = (cluster, callId, action = anAction(), holdWithinMs = 5000) =>
  cluster.send('arrived', { callId, action, answerWithinMs: 50, holdWithinMs });
const complete = (cluster, { callId, invoker }) =>
  cluster.send('completed', { callId, invoker, outcome: 'ok' });
const brief = (commands) =>
  commands.map(({ type, arrival, atMs }) => `${type} ${arrival?.callId ?? atMs}`);

/** Teaches the view the action's times, and leaves a warm container. */
function teach(cluster, invoker, action, times) {
  const call = cluster.place(invoker, action);
  cluster.pass((times.initMs ?? 0) + times.runMs);
  cluster.complete(call);
  cluster.report(call, times);
}

test('a held call takes no slot, and goes just before the limit whatever the policy wants', async () => {
  const cluster = holdingCluster(() => true);
  expect(brief(await arrive(cluster, 'a'))).toEqual(['hold a', 'wake 4900']);
  expect(cluster.invoker(0).callsInFlight).toBe(0);
  cluster.nowMs = 1000;
  expect(brief(await arrive(cluster, 'b'))).toEqual(['hold b']);
  expect(brief(await cluster.scheduler.handle(WAKE, 4900))).toEqual(['place a', 'wake 5900']);
  expect(cluster.invoker(0).callsInFlight).toBe(1);
});

test('a call with a shorter limit goes in time, and takes those ahead of it along', async () => {
  const cluster = holdingCluster(() => true);
  await arrive(cluster, 'a');
  cluster.nowMs = 500;
  expect(brief(await arrive(cluster, 'b', anAction(), 3500))).toEqual(['hold b', 'wake 3900']);
  await arrive(cluster, 'c');
  const commands = await cluster.scheduler.handle(WAKE, 3900);
  expect(brief(commands)).toEqual(['place a', 'place b', 'wake 5400']);
});

test.each([
  ['for half of what a cold start would leave', 2000, 700],
  ['for the usual time if it is far off', 60_000, 4900],
  ['for the usual time if only a warm container could meet it', 300, 4900],
])('a call with a deadline is held %s', async (_, deadlineMs, heldMs) => {
  const cluster = holdingCluster(() => true);
  const typical = { runMs: 100, startMs: 500, threads: 1 };
  cluster.view.demands.restore({ typical, functions: [] });
  const action = anAction('guest/hello', { wishes: { deadlineMs } });
  const [, wake] = await arrive(cluster, 'a', action);
  expect(wake.atMs).toBeCloseTo(heldMs);
  expect(brief(await cluster.scheduler.handle(WAKE, wake.atMs))).toEqual(['place a']);
});

test('a deadline that only quick hardware can meet still shortens the hold', async () => {
  const cluster = holdingCluster(() => true);
  const hardware = { gpu: { runMs: 100, startMs: 500 }, cpu: { runMs: 6000, startMs: 500 } };
  const profile = { runMs: 3000, runCalls: 9, startMs: 500, startCalls: 9, hardware };
  startFromProfiles(cluster.view, { functions: [{ action: 'guest/hello', ...profile }] });
  const action = anAction('guest/hello', { wishes: { deadlineMs: 5000 } });
  expect((await arrive(cluster, 'a', action))[1].atMs).toBeCloseTo(2200);
});

test('a call that its plugin cannot hold is placed at once', async () => {
  const cluster = holdingCluster(() => true);
  expect(brief(await arrive(cluster, 'a', anAction(), 0))).toEqual(['place a']);
});

test("one namespace cannot use up the agent's cap, and gets back the places that it frees", async () => {
  const cluster = holdingCluster(() => true);
  const answerTo = async (...call) => (await arrive(cluster, ...call))[0].type;
  let held = 0;
  while (held < 10_000 && (await answerTo(`${held}`)) === 'hold') held++;
  expect(held).toBe(6667);
  cluster.place(1, anAction(), { callId: '0', fallback: 'hold-expired' });
  expect(await answerTo('again')).toBe('hold');
  expect(await answerTo('other', anAction('guest/hello', { caller: 'other' }))).toBe('hold');
});

test('a call that the plugin has placed by itself is not released as well', async () => {
  const cluster = holdingCluster(() => true);
  await arrive(cluster, 'a');
  cluster.place(1, anAction(), { callId: 'a', fallback: 'agent-silent' });
  expect(await cluster.scheduler.handle(WAKE, 4900)).toEqual([]);
});

test('when a new call makes the line too long, the oldest goes', async () => {
  const cluster = holdingCluster(({ holding }) => holding.ownCalls < 2);
  await arrive(cluster, 'old');
  expect(brief(await arrive(cluster, 'new'))).toEqual(['place old', 'hold new']);
});

test("a completion is offered to the freed container's function, then shortest first", async () => {
  let holds = true;
  const cluster = holdingCluster(() => holds);
  const [long, middle, short] = ['long', 'middle', 'short'].map((name) => anAction(name));
  teach(cluster, 1, long, { initMs: 100, runMs: 9000 });
  teach(cluster, 1, middle, { initMs: 100, runMs: 3000 });
  teach(cluster, 1, short, { initMs: 100, runMs: 500 });
  const running = cluster.place(0, long);
  for (const action of [middle, long, short]) await arrive(cluster, action.name, action);
  holds = false;
  expect(brief(await complete(cluster, running))).toEqual([
    'place long',
    'place short',
    'place middle',
  ]);
});

test('shorter functions that go on waiting do not keep a longer one from its turn', async () => {
  let hasRoomForLong = false;
  const cluster = holdingCluster(({ action }) => !(hasRoomForLong && action.name === 'long'));
  const names = [...Array.from({ length: 40 }, (_, index) => `short-${index}`), 'long'];
  teach(cluster, 1, anAction('long'), { initMs: 100, runMs: 9000 });
  for (const name of names) await arrive(cluster, name, anAction(name));
  hasRoomForLong = true;
  const commands = [];
  for (const afterMs of [1000, 2000]) {
    commands.push(...(await cluster.scheduler.handle({ type: 'timer' }, cluster.nowMs + afterMs)));
  }
  expect(brief(commands)).toEqual(['place long']);
});

test('a mass release comes in batches, so that other events get their turn', async () => {
  const cluster = holdingCluster(() => true);
  for (let call = 0; call < 40; call++) await arrive(cluster, `${call}`);
  const first = brief(await cluster.scheduler.handle(WAKE, 4910));
  expect([first.length, first.at(-1)]).toEqual([33, 'wake 4910']);
  expect(await cluster.scheduler.handle(WAKE, 4911)).toHaveLength(8);
});

test('held calls are declined, not lost, when the last invoker goes down', async () => {
  const cluster = holdingCluster(() => true);
  await arrive(cluster, 'a');
  const down = { status: 'down' };
  cluster.send('invokers', { invokers: someInvokers(2, [down, down]) });
  expect(brief(await cluster.scheduler.handle({ type: 'timer' }, 1000))).toEqual(['decline a']);
});

test('whatever the policy wants, each call is answered at once and placed once, in time', () => {
  const calls = fc.array(
    fc.record({ gapMs: fc.nat(3000), kind: fc.nat(5), limitMs: fc.integer({ min: 1, max: 5000 }) }),
    { maxLength: 30 },
  );
  const property = fc.asyncProperty(calls, fc.nat(), async (arrivals, seed) => {
    const random = new Random(seed);
    const cluster = holdingCluster(() => random.uniform() < 0.8);
    const dueAtMs = new Map();
    let wakeAtMs = Infinity;
    const obey = (commands) => {
      for (const { type, arrival, atMs } of commands) {
        if (type === 'wake') wakeAtMs = atMs;
        if (type !== 'place') continue;
        expect(cluster.nowMs).toBeLessThan(dueAtMs.get(arrival.callId));
        dueAtMs.delete(arrival.callId);
      }
      return commands;
    };
    const passUntil = async (untilMs) => {
      while (wakeAtMs <= untilMs) {
        [cluster.nowMs, wakeAtMs] = [wakeAtMs, Infinity];
        obey(await cluster.scheduler.handle(WAKE, cluster.nowMs));
      }
      cluster.nowMs = untilMs;
    };
    for (const [index, { gapMs, kind, limitMs }] of arrivals.entries()) {
      await passUntil(cluster.nowMs + gapMs);
      dueAtMs.set(`${index}`, cluster.nowMs + limitMs);
      const commands = obey(await arrive(cluster, `${index}`, anAction(`f${kind}`), limitMs));
      expect(commands.filter(({ arrival }) => arrival?.callId === `${index}`)).toHaveLength(1);
    }
    await passUntil(cluster.nowMs + 5000);
    expect(dueAtMs.size).toBe(0);
  });
  return fc.assert(property, { seed: 1, numRuns: 50 });
});

describe('hiku-hold', () => {
  async function askWhileBusy(times) {
    const cluster = new ScriptedCluster(
      someInvokers(2),
      new HikuHold({ patience: 1 }, new Random(1)),
    );
    teach(cluster, 1, anAction(), times);
    const running = cluster.place(1);
    return { cluster, running, first: (await arrive(cluster, 'a'))[0] };
  }

  test('waits for a container that frees before a cold start would finish, and takes it', async () => {
    const { cluster, running, first } = await askWhileBusy({ initMs: 3000, runMs: 1000 });
    expect(first.type).toBe('hold');
    cluster.nowMs = 1000;
    const [release] = await complete(cluster, running);
    expect([release.type, release.ranked[0]]).toEqual(['place', 1]);
  });

  test('starts a container when that is quicker', async () => {
    const { first } = await askWhileBusy({ initMs: 1000, runMs: 3000 });
    expect([first.type, first.ranked[0]]).toEqual(['place', 0]);
  });

  test('starts one when the line has grown longer than a start-up', async () => {
    const { cluster } = await askWhileBusy({ initMs: 2500, runMs: 1000 });
    expect(brief(await arrive(cluster, 'b'))).toEqual(['hold b']);
    expect(brief(await arrive(cluster, 'c'))).toEqual(['place a', 'hold c']);
  });
});
