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
const VGG19 = {
  cpu: { runMs: 167.2, startMs: 2560, energyJoules: 5.16 },
  gpu: { runMs: 48.1, startMs: 4641, energyJoules: 3.58 },
  fpga: { runMs: 12.2, startMs: 14758, energyJoules: 0.65 },
};
const PRICES = { cpu: 36.75, gpu: 499, fpga: 7695 };
const resnet = (wishes = undefined) => anAction('guest/resnet', { wishes });

/** An invoker with one core and one slot for each class that is named. */
function clusterOf(policy, classes, prices = PRICES) {
  const invokers = classes.map((_, id) => ({ id, status: 'up', memoryMb: 256, managed: true }));
  const cluster = new ScriptedCluster(invokers, ruleNamed(policy).create(new Random(1)));
  classes.forEach((name, id) => {
    const machine = { hardware: name, price: prices[name] };
    cluster.view.apply({ ...aSample(id, { cpu_idle: 1000 }), cores: 1, machine }, 0);
  });
  const functions = Object.entries({ 'guest/resnet': hardware, 'guest/vgg': VGG19 }).map(
    ([action, on]) => ({ action, ...on.cpu, runCalls: 5, startCalls: 5, hardware: on }),
  );
  startFromProfiles(cluster.view, { version: 1, functions });
  return cluster;
}

const tick = (cluster) => cluster.scheduler.handle(TIMER, (cluster.nowMs += 1000));
const candidatesOf = async (cluster) => {
  const { arrival, ranked } = await cluster.ask(resnet());
  cluster.complete(cluster.place(ranked[0], resnet(), { callId: arrival.callId }));
  return [...ranked].sort();
};

function thresholdsOf({ view }, actionName) {
  const rule = herofakeRule(autoscaledSettingsSchema.parse({}));
  const all = view.invokers.all();
  return all.map((on) => Math.round(rule.threshold(on, view.demands.of(actionName), all)));
}

test.each([
  ["the paper's own, at its price for a whole CPU", { ...PRICES, cpu: 294 }, [100, 489, 1292]],
  ['a lower one for the GPU, at the price of one core', PRICES, [100, 469, 1292]],
  ['the slowest class as the baseline, without prices', {}, [100, 412, 1292]],
])('equation 6 gives thresholds: %s', (_, prices, thresholds) => {
  const cluster = clusterOf('herofake', ['cpu', 'gpu', 'fpga'], prices);
  expect(thresholdsOf(cluster, 'guest/resnet')).toEqual(thresholds);
});

test("equation 6 does not stretch a slight difference in two invokers' learned paces", () => {
  const cluster = clusterOf('herofake', ['cpu', 'gpu'], {});
  cluster.invoker(1).work.pace = 0.99;
  expect(thresholdsOf(cluster, 'guest/unprofiled')).toEqual([100, 100]);
});

test("equation 7 charges the price for the time taken, so a cheaper GPU's slow start can lose", async () => {
  const chosenAt = (gpu) =>
    clusterOf('herofake:scale-time=0:scale-energy=0', ['gpu', 'cpu'], { cpu: 400, gpu }).dispatch(
      resnet(),
    );
  // A first call takes 1,357 ms on the CPU and 2,364 ms on the GPU, so they are level at 230.
  expect([await chosenAt(220), await chosenAt(240)]).toEqual([0, 1]);
});

test.each([36.75, 294])('equation 7 leaves VGG19 on a CPU at %d, as HeROsim does', async (cpu) => {
  const cluster = clusterOf('herofake', ['fpga', 'gpu', 'cpu'], { ...PRICES, cpu });
  expect(await cluster.dispatch(anAction('guest/vgg'))).toBe(2);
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
  for (let second = 0; second < 5; second++) await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([0, 1, 2]);
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([0]);
});

test.each([
  [12, 0],
  [13, 1],
])('over six seconds, one second of %i calls asks for %i more replicas', async (calls, added) => {
  const cluster = clusterOf('knative:concurrency=2', ['cpu', 'cpu']);
  await candidatesOf(cluster);
  for (let second = 0; second < 30; second++) await tick(cluster);
  for (let call = 0; call < calls; call++) cluster.place(0, resnet());
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([added]);
});

test('calls that come and go between revisions keep a spare replica alive', async () => {
  const cluster = clusterOf('knative:concurrency=2', ['cpu', 'cpu']);
  await candidatesOf(cluster);
  const calls = Array.from({ length: 3 }, () => cluster.place(0, resnet()));
  await tick(cluster);
  expect(await candidatesOf(cluster)).toEqual([1]);
  for (const call of calls) cluster.complete(call);
  for (let second = 0; second < 10; second++) {
    for (const call of [cluster.place(0, resnet()), cluster.place(1, resnet())]) {
      cluster.complete(call);
      cluster.report(call, { runMs: 124 });
    }
    await tick(cluster);
  }
  expect(await candidatesOf(cluster)).toEqual([0, 1]);
});

test('further replicas are of the class that is short, until that is used up', async () => {
  const cluster = clusterOf('herofake:concurrency=1', ['cpu', 'gpu', 'cpu']);
  // Equation 7 would choose the GPU, but that is another function's at first.
  await cluster.dispatch(anAction('guest/other', { wishes: { prefers: ['gpu'] } }));
  expect(await candidatesOf(cluster)).toEqual([0]);
  cluster.complete({ callId: 'asked-0', invoker: 1 });
  for (let second = 0; second < 61; second++) {
    await candidatesOf(cluster);
    await tick(cluster);
  }
  for (let call = 0; call < 18; call++) cluster.place(0, resnet());
  await tick(cluster);
  expect([await candidatesOf(cluster), await candidatesOf(cluster)]).toEqual([[2], [1]]);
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

/** Three warm replicas of ResNet50, with that many calls on each. */
async function replicasWith(callCounts) {
  const cluster = clusterOf('knative+herofake:concurrency=0.1', ['cpu', 'cpu', 'cpu']);
  await cluster.dispatch(resnet());
  await tick(cluster);
  expect([await candidatesOf(cluster), await candidatesOf(cluster)]).toEqual([[1], [2]]);
  cluster.complete({ callId: 'asked-0', invoker: 0 });
  callCounts.forEach((count, invoker) => {
    for (let call = 0; call < count; call++) cluster.place(invoker, resnet());
  });
  return cluster;
}

test.each([
  ['joins the longest queue in which it is in time', [0, 3, 6], 60_000, 2],
  ['passes over a queue that would make it late', [0, 3, 6], 600, 1],
  ['takes a free replica if every queue would make it late', [3, 0, 6], 200, 1],
  ['sees no gain in a queue of one, as in HeROsim', [0, 2, 0], 60_000, 0],
])('under equation 9 a call %s', async (_, callCounts, deadlineMs, invoker) => {
  const cluster = await replicasWith(callCounts);
  expect(await cluster.dispatch(resnet({ deadlineMs }))).toBe(invoker);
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
