import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

/** A second passes, in which invoker 0 of 16 cores had `busyCores` in use. */
function sample(cluster, busyCores) {
  cluster.nowMs += 1000;
  const metrics = { cpu_idle: 1000 * (16 - busyCores) };
  cluster.view.apply({ ...aSample(0, metrics), cores: 16 }, cluster.nowMs);
}

function withWarmCalls(count) {
  const cluster = new ScriptedCluster(someInvokers(1, [{ memoryMb: 4096 }]));
  Array.from({ length: count }, () => cluster.place(0)).forEach((call) => cluster.complete(call));
  sample(cluster, 0);
  for (let call = 0; call < count; call++) cluster.place(0);
  return cluster;
}

test.each([1, 3, 8])('%i calls of a function at once show its threads', (count) => {
  const cluster = withWarmCalls(count);
  for (let second = 0; second < 4; second++) sample(cluster, count);
  expect(cluster.view.demands.of(anAction().name).threads).toBeCloseTo(1, 1);
  expect(cluster.invoker(0).work.host.outsideThreads).toBe(0);
});

test("outside load is followed, and forgotten when its collector's samples stop", () => {
  const cluster = withWarmCalls(0);
  const outsideAfter = (busyCores) => {
    sample(cluster, busyCores);
    return cluster.invoker(0).work.host.outsideThreads;
  };
  expect([6, 0, 6].map(outsideAfter)).toEqual([6, 0, 6].map((cores) => expect.closeTo(cores)));
  cluster.pass(60_000);
  expect(cluster.invoker(0).work.host.outsideThreads).toBe(0);
});

test("lost samples do not lower a function's threads", () => {
  const cluster = new ScriptedCluster();
  const action = anAction();
  cluster.warm(0, action);
  for (let second = 1; second <= 200; second++) {
    const call = cluster.place(0, action);
    cluster.nowMs += 1000;
    cluster.report(call, { runMs: 1000 });
    cluster.complete(call);
    const oneCoreBusy = aSample(0, { cpu_idle: 3000, cpu_user: 1000 });
    if (second % 4 !== 0) cluster.view.apply(oneCoreBusy, cluster.nowMs);
  }
  expect(cluster.view.demands.of(action.name).threads).toBeCloseTo(1, 1);
});
