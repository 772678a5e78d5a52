import { lookAhead } from '../../../../core/policies/lookahead/lookahead';
import { estimatePlacement } from '../../../../core/policies/placement-estimate';
import { Reads } from '../../../../core/view/reads';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../../support/cluster';

const [OWN, TIMER, RARE] = ['own', 'timer', 'rare'].map((name) => anAction(`guest/${name}`));

function clusterOf({ memoryMb = 2048, runMs = 100, threads = 0.001 } = {}) {
  const score = (request) => {
    const estimates = request.candidates.map((invoker) => estimatePlacement(invoker, request));
    cluster.last = lookAhead(request, estimates);
    return { scores: cluster.last.prospects.map(({ costMs }) => -costMs) };
  };
  const invokers = someInvokers(2, [{ memoryMb }, { memoryMb }]);
  const cluster = new ScriptedCluster(invokers, { reads: Reads.Work, holds: true, score });
  const typical = { runMs, startMs: 1000, threads };
  cluster.view.demands.restore({ typical, functions: [] });
  return cluster;
}

/** Leaves a container there, and teaches the view nothing of the call's times. */
function call(cluster, invoker, action) {
  cluster.view.demands.noteArrival(action, cluster.nowMs);
  cluster.warm(invoker, action);
}

async function savedByWaitingMs(cluster) {
  await cluster.send('arrived', {
    callId: 'c',
    action: OWN,
    answerWithinMs: 50,
    holdWithinMs: 5000,
  });
  return Math.min(...cluster.last.prospects.map((prospect) => prospect.savedByWaitingMs));
}

test("a cold start evicts a rare action's newer container, and spares a timer that is due", async () => {
  const cluster = clusterOf({ memoryMb: 256 });
  for (let minute = 0; minute < 5; minute++) {
    call(cluster, 0, TIMER);
    cluster.nowMs += minute < 4 ? 60_000 : 30_000;
  }
  call(cluster, 1, RARE);
  cluster.nowMs += 29_000;
  expect((await cluster.ask(OWN)).ranked[0]).toBe(1);
  expect(cluster.last.prospects[0].lossMs).toBeGreaterThan(3 * cluster.last.prospects[1].lossMs);
});

test.each([
  ['one that still runs comes before a paused one', 15_000, 1000, 1],
  ['of two that run, the last used', 1000, 1000, 1],
  ['of two paused ones with room, the one that would expire first', 300_000, 60_000, 0],
])('of warm containers, %s', async (_, apartMs, laterMs, invoker) => {
  const cluster = clusterOf();
  call(cluster, 0, OWN);
  cluster.nowMs += apartMs;
  call(cluster, 1, OWN);
  cluster.nowMs += laterMs;
  expect((await cluster.ask(OWN)).ranked[0]).toBe(invoker);
});

test.each([
  ['a short call that seldom overlaps another waits', { runMs: 100, gapMs: 30_000 }, true],
  ['a long call does not', { runMs: 5000, gapMs: 30_000 }, false],
  ['nor does a short one whose traffic needs more containers', { runMs: 100, gapMs: 20 }, false],
])('behind a busy container, %s', async (_, { runMs, gapMs }, waits) => {
  const cluster = clusterOf({ runMs });
  for (let count = 0; count < 20; count++) {
    cluster.view.demands.noteArrival(OWN, (cluster.nowMs += gapMs));
  }
  cluster.warm(0, OWN);
  cluster.place(0, OWN);
  expect((await savedByWaitingMs(cluster)) > 0).toBe(waits);
});

test('with no container of its action there is nothing to wait for', async () => {
  expect(await savedByWaitingMs(clusterOf())).toBe(-Infinity);
});

test('the costs are in doubt only where calls contend for cores', async () => {
  const doubtMs = async (threads) => {
    const cluster = clusterOf({ runMs: 2000, threads });
    for (const invoker of [0, 1]) {
      cluster.view.apply(aSample(invoker), 0);
      cluster.warm(invoker, RARE);
      cluster.place(invoker, RARE);
    }
    await cluster.ask(OWN);
    return cluster.last.doubtMs;
  };
  expect(await doubtMs(0.001)).toBeLessThan(1);
  expect(await doubtMs(4)).toBeGreaterThan(500);
});

test('without collectors, a call goes to the less busy of two warm containers', async () => {
  const cluster = clusterOf({ runMs: 2000, threads: 1 });
  call(cluster, 1, OWN);
  cluster.nowMs += 1000;
  call(cluster, 0, OWN);
  cluster.place(0, RARE);
  expect((await cluster.ask(OWN)).ranked[0]).toBe(1);
  for (const invoker of [0, 1]) cluster.view.apply(aSample(invoker), cluster.nowMs);
  expect((await cluster.ask(OWN)).ranked[0]).toBe(0);
});

test('on busy cores, a start-up is charged for what it takes from each held call', () => {
  const costsMs = (runningCalls) => {
    const cluster = clusterOf({ memoryMb: 65_536, runMs: 100, threads: 1 });
    for (const invoker of [0, 1]) cluster.view.apply(aSample(invoker), 0);
    for (let count = 0; count < runningCalls; count++) cluster.place(count % 2, RARE);
    const { demands } = cluster.view;
    const candidates = [cluster.invoker(0), cluster.invoker(1)];
    return [1, 101].map((allCalls) => {
      const holding = { heldMs: 0, leftMs: 1000, ownCalls: 1, shorterCalls: 0, allCalls };
      const request = { action: OWN, demand: demands.of(OWN.name), demands, holding, nowMs: 0 };
      Object.assign(request, { candidates, peers: candidates, usableCount: 2 });
      // With no delay to the calls in flight, nothing else depends on the held ones.
      const estimates = candidates.map((one) => ({
        ...estimatePlacement(one, request),
        causedMs: 0,
      }));
      return lookAhead(request, estimates).prospects[0].costMs;
    });
  };
  const [[calm, calmHeld], [busy, busyHeld]] = [costsMs(2), costsMs(8)];
  expect(calmHeld - calm).toBe(0);
  expect(busyHeld - busy).toBeCloseTo((900 * 100) / 8, -1);
});
