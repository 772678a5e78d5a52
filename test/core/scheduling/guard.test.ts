import { modelOf } from '../../../adapters/onnx/model-file';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { networkDefinition } from '../../../core/registry/networks';
import { DEFAULT_GUARD_RATIO, Guard } from '../../../core/scheduling/guard';
import { openSimulation } from '../../../evaluation/open-simulation';
import { herdingModel } from '../../support/bad-models';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

/** How many of `episodes` trip the guard. */
async function trippedEpisodes(definition, scenario, overrides = [], episodes = 3) {
  const { environment } = await openSimulation({ scenario, overrides, seed: 1 });
  let tripped = 0;
  for (let workload = 0; workload < episodes; workload++) {
    const usage = await environment.streamEpisode(definition, { workload, attempt: 0 }, () => {});
    if (usage.guardTrips > 0) tripped++;
  }
  return tripped;
}

test.each(['paper', 'storm', 'mixed-hardware'])(
  'in %s, a herding model trips it and the shipped one does not',
  async (scenario) => {
    const herding = networkDefinition('herding', await modelOf(herdingModel()), false);
    expect(await trippedEpisodes(herding, scenario)).toBe(3);
    expect(await trippedEpisodes(await resolvePolicy('whiskrank'), scenario)).toBe(0);
    expect(await trippedEpisodes(await resolvePolicy('whiskrank-hold'), scenario)).toBe(0);
  },
);

test('a policy that holds every call to the limit, for nothing, trips it', async () => {
  const hiku = await resolvePolicy('hiku');
  const create = (random) => {
    const policy = hiku.create(random);
    return { holds: true, score: (request) => ({ ...policy.score(request), hold: true }) };
  };
  const cluster = new ScriptedCluster(someInvokers(4));
  const guard = new Guard(DEFAULT_GUARD_RATIO);
  cluster.scheduler.usePolicy(create({ index: () => 0 }), { guard });
  for (let call = 0; call < 100 && guard.trips === 0; call++) {
    const arrival = { callId: `${call}`, action: anAction(), answerWithinMs: 50 };
    await cluster.send('arrived', { ...arrival, holdWithinMs: 5000 });
    cluster.nowMs += 5000;
    const [{ ranked }] = await cluster.scheduler.handle({ type: 'wake' }, cluster.nowMs);
    const placed = cluster.place(ranked[0], anAction(), { callId: arrival.callId });
    cluster.nowMs += call === 0 ? 600 : 100;
    cluster.complete(placed);
    cluster.report(placed, { runMs: 100, initMs: call === 0 ? 500 : 0 });
  }
  expect(guard.trips).toBe(1);
});

test('calls are declined during a ban, and each ban is twice as long', async () => {
  const cluster = new ScriptedCluster(someInvokers(4));
  const score = ({ candidates }) => ({ scores: candidates.map((one) => one.callsInFlight) });
  cluster.scheduler.usePolicy({ score }, { guard: new Guard(DEFAULT_GUARD_RATIO) });
  for (const banMs of [60_000, 120_000]) {
    let answer;
    for (let call = 0; call < 200 && answer?.type !== 'decline'; call++) {
      cluster.nowMs += 10;
      answer = await cluster.ask();
      if (answer.type === 'place') cluster.place(0, anAction(), { callId: answer.arrival.callId });
    }
    cluster.nowMs += banMs - 11;
    expect(await cluster.ask()).toMatchObject({ type: 'decline', reason: 'guard' });
    cluster.nowMs += 1;
    expect((await cluster.ask()).type).toBe('place');
  }
});

describe('among tenants', () => {
  /** Its policy sends the calls of the `victims` to a jammed invoker, and the rest to a free one. */
  function tenantsCluster(isVictim) {
    const cluster = new ScriptedCluster(someInvokers(4));
    for (let call = 0; call < 100; call++) cluster.place(0, anAction('guest/jam'));
    const guard = new Guard(DEFAULT_GUARD_RATIO);
    const score = ({ action }) => ({ scores: [isVictim(action.caller) ? 2 : 0, 1, 0, 0] });
    cluster.scheduler.usePolicy({ score }, { guard });
    /** Plays one call of the namespace to its end, and says whether the policy placed it. */
    const isServed = async (caller) => {
      cluster.nowMs += 10;
      const { type, arrival, ranked } = await cluster.ask(anAction('guest/hello', { caller }));
      if (type === 'decline') return false;
      cluster.complete(cluster.place(ranked[0], arrival.action, { callId: arrival.callId }));
      return true;
    };
    return { cluster, guard, isServed };
  }

  test('one that is badly served is banned alone, however many calls it makes', async () => {
    const { cluster, guard, isServed } = tenantsCluster((caller) => caller === 'noisy');
    for (let round = 0; round < 3; round++) {
      for (let call = 1; call <= 200; call++) {
        await isServed('noisy');
        if (call % 50 === 0) expect(await isServed('quiet')).toBe(true);
      }
      expect(await isServed('noisy')).toBe(false);
      expect(guard.bannedNamespaces(cluster.nowMs)).toEqual(['noisy']);
      expect(guard.isTripped(cluster.nowMs)).toBe(true);
      cluster.nowMs += 60_000 * 2 ** round;
      expect(guard.isTripped(cluster.nowMs)).toBe(false);
    }
    expect(guard.trips).toBe(3);
  });

  test('a policy that is bad for all is banned for all, though none calls twice', async () => {
    const { cluster, guard, isServed } = tenantsCluster(() => true);
    let served = 0;
    while (served < 1000 && (await isServed(`tenant-${served}`))) served++;
    expect(served).toBeLessThanOrEqual(64);
    expect(await isServed('newcomer')).toBe(false);
    expect([guard.trips, guard.bannedNamespaces(cluster.nowMs)]).toEqual([1, []]);
  });

  test('a ban outlasts a crowd of namespaces, and one that has left is forgotten', async () => {
    const { cluster, guard, isServed } = tenantsCluster((caller) => !caller.startsWith('crowd'));
    for (const caller of ['gone', 'stays']) {
      for (let call = 0; call < 64; call++) await isServed(caller);
      for (let call = 0; call < 64; call++) await isServed('crowd');
    }
    expect(guard.bannedNamespaces(cluster.nowMs)).toEqual(['gone', 'stays']);
    for (let tenant = 0; tenant < 4200; tenant++) {
      await isServed(`crowd-${tenant}`);
      if (tenant % 1000 === 0) expect(await isServed('stays')).toBe(false);
    }
    expect(guard.bannedNamespaces(cluster.nowMs)).toEqual(['stays']);
  });
});

test.each([
  [5, 1, true],
  [6, 1, false],
  [2, 2, true],
  [2, 3, false],
])(
  'with %i of 8 slots taken, each by %i of 8 cores, long holds trip it: %s',
  async (busySlots, threads, trips) => {
    const score = () => ({ scores: [0], hold: true });
    const cluster = new ScriptedCluster(someInvokers(1));
    const guard = new Guard(DEFAULT_GUARD_RATIO);
    cluster.scheduler.usePolicy({ holds: true, score }, { guard });
    const typical = { runMs: 100, startMs: 500, threads };
    cluster.view.demands.restore({ typical, functions: [] });
    for (let slot = 0; slot < busySlots; slot++) cluster.place(0, anAction('guest/busy'));
    for (let call = 0; call < 100 && guard.trips === 0; call++) {
      const arrival = { callId: `${call}`, action: anAction(), answerWithinMs: 50 };
      await cluster.send('arrived', { ...arrival, holdWithinMs: 30_000 });
      cluster.nowMs += 30_000;
      await cluster.scheduler.handle({ type: 'wake' }, cluster.nowMs);
      cluster.complete(cluster.place(0, anAction(), { callId: arrival.callId }));
    }
    expect(guard.trips > 0).toBe(trips);
  },
);

test("a burst that queues for an accelerator's slow start does not trip it", async () => {
  const overrides = ['traffic.windowMinutes=3', 'traffic.calls.min=2500', 'traffic.calls.max=2500'];
  const definition = await resolvePolicy('whiskrank-deadline');
  expect(await trippedEpisodes(definition, 'herofake', overrides)).toBe(0);
});

/** Whether 100 choices of the invoker that is not the action's home trip the guard. */
async function tripsAwayFromHome(prepare) {
  const cluster = new ScriptedCluster(someInvokers(2), (await resolvePolicy('hashing')).create());
  const [home] = (await cluster.ask()).ranked;
  cluster.pass(2000);
  for (const id of [0, 1]) cluster.warm(id);
  cluster.view.demands.of('guest/hello').runMs.restore({ count: 20, value: 1000 });
  prepare(cluster, cluster.invoker(1 - home));
  const guard = new Guard(DEFAULT_GUARD_RATIO);
  const score = () => ({ scores: [home, 1 - home] });
  cluster.scheduler.usePolicy({ score }, { guard });
  for (let call = 0; call < 100; call++) {
    await cluster.ask();
    cluster.pass(2000);
  }
  return guard.trips > 0;
}

test.each([
  ['has only wandered', 0, false],
  ['is confirmed', Math.log(8), true],
])('choosing an invoker whose slow pace %s: %d trips it: %s', async (_, mean, trips) => {
  const slowDown = (cluster, { work }) => {
    work.pace = 8;
    Object.assign(work.confirmedPace, { mean, variance: 0.001 });
  };
  expect(await tripsAwayFromHome(slowDown)).toBe(trips);
});

test.each([
  [3, true],
  [4, false],
])('with %i of 8 slots taken at home, a long queue elsewhere trips it: %s', async (busy, trips) => {
  const fill = (cluster, away) => {
    cluster.view.demands.of('guest/busy').runMs.restore({ count: 20, value: 1e6 });
    for (let call = 0; call < busy; call++) cluster.place(1 - away.id, anAction('guest/busy'));
    for (let call = 0; call < 200; call++) cluster.place(away.id, anAction('guest/busy'));
  };
  expect(await tripsAwayFromHome(fill)).toBe(trips);
});
