import { keeperNamed } from '../../../core/registry/keepers';
import { Reads } from '../../../core/view/reads';
import { anAction } from '../../support/cluster';
import { playKept } from '../../support/kept-calls';
import { KeptCluster } from '../../support/kept-cluster';
import { aFunction, play } from '../../support/played-calls';

const [A, B, C] = ['a', 'b', 'c'].map((name) => anAction(`guest/${name}`));
const PLAIN = 'whiskrank:stemCellWorth=0';
const PREPARING = 'whiskrank-prepare:stemCellWorth=0';

/** Past the time for which the invokers count as new. */
function aSettledCluster(keeper = PREPARING) {
  const cluster = new KeptCluster(keeper);
  cluster.wait(125);
  return cluster;
}

test.each([
  [PLAIN, undefined, []],
  [PLAIN, true, ['appointment a']],
  [PREPARING, undefined, ['appointment a']],
  [PREPARING, false, []],
])('under %s, a timer whose annotation is %s gets %j', (keeper, prepare, preparations) => {
  const cluster = aSettledCluster(keeper);
  for (let minute = 0; minute < 2; minute++) {
    cluster.call(0, { ...A, wishes: { prepare } });
    cluster.evictAll();
    cluster.wait(60);
  }
  expect(cluster.preparations()).toEqual(preparations);
});

describe('the steps of a sequence', () => {
  const runOf = (id) => ({ cause: id, transaction: id });

  test('are prepared when its first is placed, with a container for each call of a fan-out', () => {
    const cluster = aSettledCluster();
    cluster.call(0, A, runOf('1'));
    const fanOut = [0, 1].map((invoker) => cluster.begin(invoker, B, runOf('1')));
    fanOut.forEach((call) => cluster.complete(call));
    cluster.call(0, C, runOf('1'));
    cluster.evictAll();
    expect(cluster.preparations()).toEqual([]);
    cluster.begin(0, A, runOf('2'));
    expect(cluster.preparations()).toEqual(['next-step b', 'next-step b', 'next-step c']);
  });

  test('are not made of calls that only follow each other, and are soon given up', () => {
    const cluster = aSettledCluster();
    for (const [index, action] of [A, B, A, B, A].entries()) {
      cluster.call(0, action, { transaction: `own-${index}` });
      cluster.evictAll();
    }
    expect(cluster.preparations()).toEqual([]);
    for (const action of [A, B]) cluster.call(0, action, runOf('1'));
    for (let run = 2; run < 10; run++) {
      cluster.evictAll();
      cluster.wait(1);
      cluster.call(0, A, runOf(`${run}`));
    }
    expect(cluster.preparations()).toHaveLength(2);
  });
});

test("a busy action's new version gets as many containers, and the old ones go first", () => {
  const cluster = aSettledCluster();
  const calls = [0, 0, 1].map((invoker) => cluster.begin(invoker, A));
  calls.forEach((call) => cluster.complete(call));
  cluster.call(0, B);
  cluster.begin(1, { ...A, revision: '2' });
  expect(cluster.preparations()).toEqual(['new-version a', 'new-version a']);
  const victims = cluster.invoker(0).reported.roomFor(2048 - 256);
  expect(victims.map(({ action }) => action.name)).toEqual([A.name, A.name]);
});

test('an invoker that is back is given the busy actions that it lost, once, and not the rare ones', () => {
  const cluster = aSettledCluster();
  for (const seconds of [200, 700]) {
    cluster.call(0, B);
    cluster.wait(seconds);
  }
  for (const seconds of [1, 4, 2, 1]) {
    cluster.call(0, A);
    cluster.wait(seconds);
  }
  cluster.restart(0);
  // No invoker confirms the order, as when the action has been deleted.
  cluster.wait(10);
  expect(cluster.commands.at(-1).invoker).toBe(0);
  expect(cluster.preparations()).toEqual(['new-invoker a']);
});

test('a namespace gets no more preparations than it has made calls', () => {
  const cluster = aSettledCluster();
  for (const seconds of [1, 4, 2]) {
    cluster.call(0, A);
    cluster.wait(seconds);
  }
  for (let restarts = 0; restarts < 5; restarts++) {
    cluster.restart(0);
    cluster.wait(2);
  }
  expect(cluster.preparations()).toHaveLength(3);
});

test('a keeper that is not in force gives no command, and gives terms as soon as it is', () => {
  const cluster = aSettledCluster();
  cluster.keeping.setInForce(false, cluster.nowMs);
  cluster.call(0, A);
  expect(cluster.commands).toEqual([]);
  cluster.keeping.setInForce(true, cluster.nowMs);
  expect(cluster.commands).toMatchObject([{ type: 'keep', invoker: 0, container: 1 }]);
});

test("a large cluster's containers get their terms over several seconds", () => {
  const cluster = new KeptCluster(PLAIN, 100);
  const containers = [1, 2, 3, 4, 5].map((container) => {
    return { container, action: A, sinceUseMs: 0, idleMs: 0, isReady: true };
  });
  for (let id = 0; id < 100; id++) cluster.list(id, containers);
  const withTerms = () => new Set(cluster.commands.map(({ invoker }) => invoker)).size;
  expect(withTerms()).toBe(40);
  cluster.wait(2);
  expect(withTerms()).toBe(100);
});

describe('a call that its policy would start cold beside a busy container', () => {
  const neverWaits = {
    name: 'never-waits',
    create: () => ({
      holds: true,
      reads: Reads.Work,
      score: ({ candidates }) => ({ scores: candidates.map(() => 0) }),
    }),
  };
  const under = (keeper, runMs, secondMs) =>
    play(
      { ...neverWaits, keeper: keeperNamed(keeper) },
      [aFunction('f', { runMs, threads: 0 })],
      [0, 20_000, 20_000 + secondMs],
    );

  test.each([
    ['that container', 800, 200],
    ['the new one', 0, 1000],
  ])('takes %s if it is free first', async (_, secondMs, delayMs) => {
    expect((await under(PLAIN, 1000, secondMs)).delaysMs.at(-1)).toBe(1000);
    const { delaysMs, usage } = await under(PREPARING, secondMs ? 1000 : 2000, secondMs);
    expect([delaysMs.at(-1), usage.preparations]).toEqual([delayMs, 1]);
  });

  test('starts cold if the runs are long', async () => {
    expect((await under(PREPARING, 10_000, 0)).causes.at(-1)).toBe('busy');
  });
});

test('only a container that may be prepared is kept running between irregular calls', async () => {
  const arrivals = [0, 21_000, 55_000, 72_000, 120_000, 143_000];
  const under = async (keeper) =>
    (
      await playKept(keeper, [aFunction('f')], arrivals, { platform: { resumeMs: 50 } })
    ).delaysMs.slice(2);
  expect(await under(PLAIN)).toEqual([50, 50, 50, 50]);
  expect(await under(PREPARING)).toEqual([0, 0, 0, 0]);
  expect(await under(`${PREPARING}:runningWaitMs=0`)).toEqual([50, 50, 50, 50]);
});
