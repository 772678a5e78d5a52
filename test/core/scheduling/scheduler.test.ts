import fc from 'fast-check';
import { LeastConnections } from '../../../core/policies/least-connections';
import { rankTop } from '../../../lib/ranking';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const balanced = (invokers = someInvokers(3)) =>
  new ScriptedCluster(invokers, new LeastConnections());
const loads = (cluster) => [0, 1, 2].map((id) => cluster.invoker(id).callsInFlight);

describe('its own answers', () => {
  test('count at once, so that a burst does not herd', async () => {
    const cluster = balanced();
    const answers = [await cluster.ask(), await cluster.ask(), await cluster.ask()];
    expect(answers.map(({ ranked }) => ranked[0])).toEqual([0, 1, 2]);
  });

  test('claim the warm container that they were given for', async () => {
    const cluster = balanced();
    cluster.warm(0);
    await cluster.ask();
    expect(cluster.invoker(0).warmSlots(anAction())).toBe(0);
  });

  test('give way to where the call really went', async () => {
    const cluster = balanced();
    cluster.warm(0);
    const { callId } = (await cluster.ask()).arrival;
    cluster.place(2, anAction(), { callId, fallback: 'timeout' });
    expect(loads(cluster)).toEqual([0, 0, 1]);
    expect(cluster.invoker(0).warmSlots(anAction())).toBe(1);
  });

  test('expire when no placement follows', async () => {
    const cluster = balanced();
    await cluster.ask();
    cluster.pass(1049);
    expect(loads(cluster)).toEqual([1, 0, 0]);
    cluster.pass(1);
    expect([loads(cluster), cluster.view.counters.expiredAnswers]).toEqual([[0, 0, 0], 1]);
  });
});

describe('declines, and counts nothing against an invoker,', () => {
  const fail = () => {
    throw new Error('broken');
  };

  test.each([
    ['NaN', () => ({ scores: [1, NaN, 0] }), 'bad-scores'],
    ['too few scores', () => ({ scores: [1] }), 'bad-scores'],
    ['a policy that throws', fail, 'policy-error'],
    ['a policy that rejects', async () => fail(), 'policy-error'],
  ])('on %s', async (_, score, reason) => {
    const cluster = new ScriptedCluster(someInvokers(3), { score });
    expect(await cluster.ask()).toMatchObject({ type: 'decline', reason });
    expect(loads(cluster)).toEqual([0, 0, 0]);
  });

  test('when no invoker is up', async () => {
    const cluster = balanced(someInvokers(1, { 0: { status: 'unhealthy' } }));
    expect(await cluster.ask()).toMatchObject({ type: 'decline', reason: 'no-usable-invoker' });
  });
});

describe('asks for a snapshot', () => {
  const request = [{ type: 'request-snapshot', controller: '0' }];
  const list = (cluster) => cluster.send('invokers', { invokers: someInvokers(3) });

  test('after a gap, once a second until it has one', () => {
    const cluster = balanced();
    expect(list(cluster)).toEqual([]);
    cluster.seq++;
    expect([list(cluster), list(cluster)]).toEqual([request, []]);
    cluster.pass(1000);
    expect(list(cluster)).toEqual(request);
    cluster.pass(1000);
    cluster.send('snapshot', { invokers: someInvokers(3), inFlight: [] });
    expect(list(cluster)).toEqual([]);
  });

  test('when a controller has restarted', () => {
    const cluster = Object.assign(balanced(), { epoch: 2, seq: 0 });
    expect(list(cluster)).toEqual(request);
  });
});

test('one absurd sequence number does not silence a controller', async () => {
  const cluster = balanced();
  cluster.send('snapshot', { seq: 9e15, invokers: someInvokers(3), inFlight: [] });
  expect((await cluster.ask()).type).toBe('place');
});

test('an event that comes twice is applied and answered once', async () => {
  const cluster = balanced();
  const { arrival } = await cluster.ask();
  expect(cluster.scheduler.handle(arrival, 0)).toEqual([]);
  expect([loads(cluster), cluster.view.counters.repeatedEvents]).toEqual([[1, 0, 0], 1]);
});

test('the ranking is the head of a stable sort', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -3, max: 3 }), { maxLength: 30 }), (scores) => {
      const sorted = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
      expect(rankTop(scores)).toEqual(sorted.slice(0, 8));
    }),
    { seed: 1 },
  );
});

test("a controller that is starting spoils neither another's list nor the warm pools", async () => {
  const cluster = balanced();
  cluster.warm(0);
  const starting = someInvokers(3, { 0: { status: 'down', memoryMb: 0 }, 1: { status: 'down' } });
  cluster.send('invokers', { controller: '1', invokers: starting });
  expect((await cluster.ask(anAction('guest/other'))).ranked).toEqual([0, 1, 2]);
  const call = { controller: '1', callId: 'theirs', action: anAction(), answerWithinMs: 50 };
  expect((await cluster.send('arrived', call))[0].ranked).toEqual([2]);

  cluster.send('invokers', { epoch: 2, invokers: starting });
  expect(cluster.invoker(0).warmSlots(anAction())).toBe(1);
  expect(cluster.invoker(0).memoryMb).toBe(2048);
});
