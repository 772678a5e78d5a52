import { anAction, ScriptedCluster } from '../../support/cluster';

const HOUR_MS = 3_600_000;

/** A cold call that truly takes 400 ms to get a container, 100 ms to start and 2 s to run. */
function learnedFrom(times) {
  const cluster = new ScriptedCluster();
  const call = cluster.place(0);
  cluster.pass(2500);
  cluster.complete(call);
  cluster.report(call, { waitMs: 400, initMs: 100, runMs: 2000, ...times });
  return cluster.view.profiles.get(anAction().name);
}

test.each([
  ['agree', 400],
  ["have the controller's set back an hour", 400 + HOUR_MS],
  ["have the controller's set forward, so that the wait is cut off", 0],
])('the true times are learned where the clocks %s', (_, waitMs) => {
  expect(learnedFrom({ waitMs })).toMatchObject({ startMs: 500, runMs: 2000 });
});

test.each(['initMs', 'runMs'])(
  "nothing is learned from a call whose %s holds a step of the invoker's clock",
  (field) => {
    expect(learnedFrom({ [field]: HOUR_MS })).toBeUndefined();
  },
);
