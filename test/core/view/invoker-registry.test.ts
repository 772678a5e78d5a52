import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { HEURISTICS } from '../../../core/registry/policies';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const NETWORKS = ['whiskrank', 'whiskrank-hold', 'whiskrank-deadline', 'faasrank'];
const large = anAction('guest/large', { memoryMb: 1024 });

const rankedFor = async (cluster, action) => (await cluster.ask(action)).ranked.toSorted();

describe('invokers of 512 and 8,192 MB', () => {
  const invokers = someInvokers(4).map((info) => ({
    ...info,
    memoryMb: info.id % 2 ? 8192 : 512,
  }));

  test.each([...HEURISTICS.map(({ name }) => name), ...NETWORKS, 'herofake', 'knative'])(
    '%s ranks no small one for a call of 1,024 MB, even when the large ones are full',
    async (name) => {
      const policy = (await resolvePolicy(name)).create(new Random(1));
      const cluster = new ScriptedCluster(invokers, policy);
      const ranked = new Set();
      for (let call = 0; call < 24; call++) {
        const arrival = {
          callId: `call-${call}`,
          action: large,
          answerWithinMs: 50,
          holdWithinMs: 0,
        };
        const answer = (await cluster.send('arrived', arrival)).find(({ ranked }) => ranked);
        for (const id of answer.ranked) ranked.add(id);
        cluster.place(answer.ranked[0], large, { callId: arrival.callId });
      }
      expect([1, 3]).toEqual(expect.arrayContaining([...ranked]));
    },
  );

  test('a call that fits them all may go to any, and one that fits none is declined', async () => {
    const cluster = new ScriptedCluster(invokers);
    expect(await rankedFor(cluster, anAction('guest/a', { memoryMb: 512 }))).toEqual([0, 1, 2, 3]);
    const command = await cluster.ask(anAction('guest/b', { memoryMb: 8193 }));
    expect(command).toMatchObject({ type: 'decline', reason: 'no-usable-invoker' });
  });

  test('an invoker that comes back with other memory is judged by that', async () => {
    const cluster = new ScriptedCluster(invokers);
    await cluster.ask(large);
    const changed = [
      { ...invokers[0], memoryMb: 2048 },
      { ...invokers[3], memoryMb: 256 },
    ];
    cluster.send('invoker-changes', { invokers: changed });
    expect(await rankedFor(cluster, large)).toEqual([0, 1]);
  });
});

describe('an invoker that stays up', () => {
  const invokers = someInvokers(3);

  function clusterThatKnowsItsAction() {
    const cluster = new ScriptedCluster(invokers);
    for (const id of [0, 1, 2, 0, 1, 2]) {
      const call = cluster.place(id);
      cluster.pass(100);
      cluster.report(call, { runMs: 100 });
      cluster.complete(call);
    }
    return cluster;
  }

  test('is avoided from its silence until Kafka would give it calls again', async () => {
    const cluster = clusterThatKnowsItsAction();
    cluster.send('invoker-changes', { invokers: [{ ...invokers[1], silent: true }] });
    expect(await rankedFor(cluster)).toEqual([0, 2]);
    cluster.pass(5000);
    cluster.send('invoker-changes', { invokers: [invokers[1]] });
    cluster.pass(20_000);
    expect(await rankedFor(cluster)).toEqual([0, 2]);
    cluster.pass(6000);
    expect(await rankedFor(cluster)).toEqual([0, 1, 2]);
  });

  test('is avoided while its calls are overdue, and their wait is not learned as start-up', async () => {
    const cluster = clusterThatKnowsItsAction();
    const calls = [cluster.place(1), cluster.place(1)];
    cluster.pass(2000);
    expect(await rankedFor(cluster)).toEqual([0, 1, 2]);
    cluster.pass(20_000);
    expect(await rankedFor(cluster)).toEqual([0, 2]);
    const before = cluster.view.profiles.get('guest/hello').startMs;
    cluster.report(calls[0], { waitMs: 21_000, initMs: 300, runMs: 100 });
    cluster.complete(calls[0]);
    expect(await rankedFor(cluster)).toEqual([0, 1, 2]);
    expect(cluster.view.profiles.get('guest/hello').startMs).toBe(before);
  });

  test('is not avoided for calls whose time is unknown', async () => {
    const cluster = clusterThatKnowsItsAction();
    for (let call = 0; call < 2; call++) cluster.place(1, anAction('guest/new'));
    cluster.pass(20_000);
    expect(await rankedFor(cluster)).toEqual([0, 1, 2]);
  });

  test('is not avoided when most are as late', async () => {
    const cluster = clusterThatKnowsItsAction();
    for (const id of [0, 0, 1, 1]) cluster.place(id);
    cluster.pass(20_000);
    expect(await rankedFor(cluster)).toEqual([0, 1, 2]);
  });

  test('still gets the calls that no other could run', async () => {
    const cluster = new ScriptedCluster(someInvokers(2, { 0: { memoryMb: 512 } }));
    cluster.send('invoker-changes', { invokers: [{ ...invokers[1], silent: true }] });
    expect(await rankedFor(cluster, large)).toEqual([1]);
  });
});
