import { herofakeRule } from '../../../core/deadlines/autoscaled/scaling-rules';
import { autoscaledSettingsSchema } from '../../../core/deadlines/autoscaled/settings';
import { estimateWithBacklog } from '../../../core/policies/backlog-estimate';
import { TIMER } from '../../../core/protocol/events';
import { ruleNamed } from '../../../core/registry/policies';
import { startFromProfiles } from '../../../core/view/starting-profiles';
import { Random } from '../../../lib/random';
import { anAction, aSample, ScriptedCluster } from '../../support/cluster';

/** ResNet50, as HeROfake's authors measured it. */
const hardware = {
  cpu: { runMs: 124.5, startMs: 1232, energyJoules: 3.11 },
  gpu: { runMs: 24.05, startMs: 2340, energyJoules: 1.7 },
  fpga: { runMs: 9.51, startMs: 9952, energyJoules: 0.5 },
};
const PRICES = { cpu: 36.75, gpu: 499, fpga: 7695 };
const resnet = (wishes = undefined) => anAction('guest/resnet', { wishes });

/** An invoker with one core and one slot for each class that is named. */
function clusterOf(policy, classes) {
  const invokers = classes.map((_, id) => ({ id, status: 'up', memoryMb: 256, managed: true }));
  const cluster = new ScriptedCluster(invokers, ruleNamed(policy).create(new Random(1)));
  classes.forEach((name, id) => {
    const machine = { hardware: name, price: PRICES[name] };
    cluster.view.apply({ ...aSample(id, { cpu_idle: 1000 }), cores: 1, machine }, 0);
  });
  const profile = { action: 'guest/resnet', ...hardware.cpu, runCalls: 5, startCalls: 5, hardware };
  startFromProfiles(cluster.view, { version: 1, functions: [profile] });
  return cluster;
}

const tick = (cluster) => cluster.scheduler.handle(TIMER, (cluster.nowMs += 1000));
const candidatesOf = async (cluster) => {
  const { arrival, ranked } = await cluster.ask(resnet());
  cluster.complete(cluster.place(ranked[0], resnet(), { callId: arrival.callId }));
  return [...ranked].sort();
};

test("equation 6 gives the thresholds that follow from the authors' figures", () => {
  const { view } = clusterOf('herofake', ['cpu', 'gpu', 'fpga']);
  const rule = herofakeRule(autoscaledSettingsSchema.parse({}));
  const all = view.invokers.all();
  const thresholds = all.map((on) => rule.threshold(on, view.demands.of('guest/resnet'), all));
  expect(thresholds.map(Math.round)).toEqual([100, 391, 1028]);
});

test.each([
  ['herofake', 2],
  ['herofake:scale-energy=0', 1],
  ['herofake:scale-energy=10', 0],
  ['knative', 1],
])('%s gives a function its first replica on invoker %i', async (policy, invoker) => {
  expect(await clusterOf(policy, ['fpga', 'cpu', 'gpu']).dispatch(resnet())).toBe(invoker);
});

test('replicas follow the mean of the calls in flight, up and down again', async () => {
  const cluster = clusterOf('knative:concurrency=2', ['cpu', 'cpu', 'cpu', 'cpu', 'gpu']);
  expect(await candidatesOf(cluster)).toEqual([0]);
  const calls = Array.from({ length: 5 }, () => cluster.place(0, resnet()));
  await tick(cluster);
  // Each new replica gets a call of its own, which starts its container.
  expect([await candidatesOf(cluster), await candidatesOf(cluster)]).toEqual([[1], [2]]);
  expect(await candidatesOf(cluster)).toEqual([0, 1, 2]);
  for (const call of calls) cluster.complete(call);
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([0, 1]);
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([0]);
});

test("a replica's memory is its function's until that has been silent for a minute", async () => {
  const cluster = clusterOf('herofake', ['cpu', 'gpu']);
  const [first] = await candidatesOf(cluster);
  const other = (name) => anAction(name, { wishes: { prefers: [['cpu', 'gpu'][first]] } });
  expect(await cluster.dispatch(other('guest/b'))).toBe(1 - first);
  for (let second = 0; second < 61; second++) await tick(cluster);
  expect(await cluster.dispatch(other('guest/c'))).toBe(first);
});

test.each(['herofake', 'knative'])(
  'under %s a new preference moves the replica',
  async (policy) => {
    const cluster = clusterOf(policy, ['cpu', 'fpga']);
    expect(await candidatesOf(cluster)).toEqual([0]);
    expect(await cluster.dispatch(resnet({ prefers: ['fpga'] }))).toBe(1);
  },
);

test("one function's many lines do not keep another's call from its free replica", async () => {
  const cluster = clusterOf('herofake', ['cpu', 'gpu']);
  const other = anAction('guest/other', { wishes: { deadlineMs: 4000, prefers: ['cpu'] } });
  await cluster.dispatch(resnet());
  await cluster.dispatch(other);
  const actions = [100, 200, 300, 400].map((deadlineMs) => resnet({ deadlineMs }));
  for (const [index, action] of [...actions, other].entries()) {
    await cluster.send('arrived', {
      callId: `${index}`,
      action,
      answerWithinMs: 50,
      holdWithinMs: 5000,
    });
  }
  // A failure, so that no warm container gives it a turn.
  const commands = await cluster.send('completed', {
    callId: cluster.view.placedCalls().at(-1).callId,
    invoker: 0,
    outcome: 'forced',
  });
  expect(commands.map(({ type, arrival }) => [type, arrival.callId])).toEqual([['place', '4']]);
});

test('a prospect counts every queued call, and a cold start after another function', () => {
  const cluster = clusterOf('herofake', ['gpu']);
  const demand = Object.assign(cluster.view.demands.of('guest/resnet'), { threads: 1 });
  const ownMs = () =>
    estimateWithBacklog(cluster.invoker(0), { action: resnet(), demand, nowMs: 0 }).ownMs;
  expect(ownMs()).toBeCloseTo(2340 + 24.05);
  for (let call = 0; call < 100; call++) cluster.place(0, resnet());
  expect(ownMs()).toBeCloseTo(2340 + 101 * 24.05);
  cluster.place(0, anAction('guest/other'));
  expect(ownMs()).toBeGreaterThan(2 * 2340 + 101 * 24.05);
});

test('equation 9 packs a call behind another only while it would still be in time', async () => {
  const cluster = clusterOf('knative+herofake:concurrency=0.5', ['cpu', 'cpu']);
  await cluster.dispatch(resnet());
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([1]);
  cluster.place(0, resnet());
  expect(await cluster.dispatch(resnet({ deadlineMs: 60_000 }))).toBe(0);
  expect(await cluster.dispatch(resnet({ deadlineMs: 200 }))).toBe(1);
});

test('held calls go earliest deadline first', async () => {
  const cluster = clusterOf('herofake', ['cpu']);
  let running = cluster.place(0, resnet());
  const wishes = { loose: { deadlineMs: 4000 }, none: undefined, high: { deadlineFactor: 2 } };
  for (const [callId, wish] of Object.entries({ ...wishes, tight: { deadlineMs: 100 } })) {
    const arrival = { callId, action: resnet(wish), answerWithinMs: 50, holdWithinMs: 5000 };
    expect((await cluster.send('arrived', arrival))[0].type).toBe('hold');
  }
  const order = [];
  while (order.length < 4) {
    const [{ arrival }] = await cluster.send('completed', { ...running, outcome: 'ok' });
    running = cluster.place(0, arrival.action, { callId: arrival.callId });
    order.push(arrival.callId);
  }
  expect(order).toEqual(['tight', 'high', 'loose', 'none']);
});

test.each([
  ['herofake:concurrency', /:NAME=VALUE/],
  ['herofake:speed=2', /speed/],
  ['knative:concurrency=0', /concurrency/],
])('%s is refused with its reason', (name, reason) => {
  expect(() => ruleNamed(name)).toThrow(reason);
});
