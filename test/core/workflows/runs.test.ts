import { LeastConnections } from '../../../core/policies/least-connections';
import { ruleNamed } from '../../../core/registry/policies';
import { Reads } from '../../../core/view/reads';
import { DarlyPlanner } from '../../../core/workflows/darly/darly-planner';
import { MAPPERS } from '../../../core/workflows/darly/moves';
import { following } from '../../../core/workflows/plan-follower';
import { anAction, someInvokers } from '../../support/cluster';
import { aWorkflow, stage, WorkflowCluster } from './fixtures';

const CHAIN = aWorkflow([stage('a'), stage('b', ['a'])]);
const FAN_OUT = aWorkflow([stage('a'), stage('b', ['a'], { maxReplicas: 3 })], {
  driver: 'guest/run',
});
const briefs = ({ runs }) => runs.map(({ endToEndMs, result }) => [endToEndMs, result]);

/** As a driver does it, at the width that it is told. */
async function drive(cluster, transaction) {
  const driver = await cluster.start('run', { transaction });
  await cluster.finish(await cluster.start('a', { transaction }));
  const calls = [];
  while (calls.length < cluster.state.replicasOf(1))
    calls.push(await cluster.start('b', { transaction }));
  for (const call of [...calls, driver]) await cluster.finish(call);
  return calls.map(({ invoker }) => invoker);
}

test('overlapping runs of a sequence are told apart, even under one request id', async () => {
  const cluster = new WorkflowCluster(CHAIN, new LeastConnections());
  const step = (name, cause) =>
    cluster.start(name, { cause, transaction: `${cause}${name}`, parent: 'same' });
  const [first, second] = [await step('a', 'one'), await step('a', 'two')];
  await cluster.finish(second);
  await cluster.finish(await step('b', 'two'));
  await cluster.finish(first, 1000);
  await cluster.finish(await step('b', 'one'));
  expect(briefs(cluster.state)).toEqual([
    [200, 'met'],
    [1300, 'missed'],
  ]);
});

test("a driver's run lasts as long as the driver, and a stage called alone is no run", async () => {
  const cluster = new WorkflowCluster(FAN_OUT, new LeastConnections());
  await cluster.finish(await cluster.start('a', { transaction: 'alone' }));
  await drive(cluster, 't');
  expect(briefs(cluster.state)).toEqual([[500, 'met']]);
  expect(cluster.state.runs[0].placement).toEqual([[1], [1, 2, 0]]);
});

test('a run that fails or breaks off is counted as failed, and forgotten', async () => {
  const cluster = new WorkflowCluster(CHAIN, new LeastConnections(), {});
  for (const [transaction, statusCode] of [
    ['fails', 1],
    ['stops', 0],
  ]) {
    const call = await cluster.start('a', { cause: transaction, transaction });
    await cluster.finish(call);
    cluster.report(call, { statusCode });
  }
  expect(cluster.state.counts).toEqual({ met: 0, missed: 0, failed: 1 });
  await cluster.finish(await cluster.start('a', { transaction: 'alone' }));
  cluster.pass(60_000);
  expect(cluster.state.counts.failed).toBe(2);
  const { workflows } = cluster;
  expect(workflows.runOf(workflows.roleOf('guest/b'), { transaction: 'stops' })).toBeUndefined();
});

test('a new target keeps the plan and the record, and new stages do not', async () => {
  const cluster = new WorkflowCluster(FAN_OUT, ruleNamed('fixed:b=2+1').create());
  expect(await drive(cluster, 'one')).toEqual([2, 1]);
  cluster.workflows.declare([{ ...FAN_OUT, targetMs: 10 }]);
  await drive(cluster, 'two');
  expect(cluster.state.counts).toEqual({ met: 1, missed: 1, failed: 0 });
  cluster.workflows.declare([CHAIN]);
  expect(cluster.workflows.states.get('flow')).toMatchObject({ plan: undefined, runs: [] });
});

test.each([
  [0, 0, 2],
  [500, 0, 1],
  [500, 8, 2],
])(
  'with a transfer of %i ms and %i calls beside its input, a stage goes to %i',
  async (transferMs, calls, invoker) => {
    const highestId = {
      reads: Reads.Work,
      score: ({ candidates }) => ({ scores: candidates.map(({ id }) => id) }),
    };
    const cluster = new WorkflowCluster(
      aWorkflow([stage('a'), stage('b', ['a'], { transferMs })]),
      highestId,
    );
    const lineage = { cause: 'c', transaction: 't' };
    await cluster.finish(cluster.place(1, anAction('guest/a'), { lineage }), 2000);
    for (let call = 0; call < calls; call++) cluster.place(1, anAction('guest/other'));
    expect((await cluster.start('b', lineage)).invoker).toBe(invoker);
  },
);

function darlyCluster(mapper, choose) {
  return new WorkflowCluster(
    FAN_OUT,
    following(new DarlyPlanner(mapper, async (situation) => choose(situation))),
  );
}

test.each(MAPPERS)(
  'under %s every move changes the plan, and the next run follows it',
  async (mapper) => {
    let run = 0;
    const kinds = new Set();
    const cluster = darlyCluster(mapper, ({ moves }) => {
      for (const { plan } of moves.slice(1)) expect(plan).not.toEqual(moves[0].plan);
      const choice = (7 * ++run) % moves.length;
      kinds.add(moves[choice].kind);
      return choice;
    });
    await drive(cluster, 'first');
    while (run < 40) {
      const planned = [...cluster.state.plan[1]].sort();
      expect((await drive(cluster, `run ${run}`)).sort()).toEqual(planned);
    }
    expect([...kinds]).toEqual(expect.arrayContaining(['scale-up', 'scale-down', 'migrate']));
  },
);

test('a plan never sends a call to an invoker that is down, and is mended after that run', async () => {
  const cluster = darlyCluster('profile', () => 0);
  await drive(cluster, 'one');
  const [lost] = cluster.state.plan[1];
  cluster.send('invokers', { invokers: someInvokers(3, { [lost]: { status: 'down' } }) });
  expect(await drive(cluster, 'two')).not.toContain(lost);
  expect(cluster.state.plan.flat()).not.toContain(lost);
});

test('a network that fails keeps the plan, and is counted', async () => {
  const cluster = darlyCluster('profile', () => undefined);
  await drive(cluster, 'one');
  expect(cluster.state).toMatchObject({
    planningFailures: 1,
    plan: cluster.state.runs[0].placement,
  });
});

test("a stage's work is learned at the width that it ran at, whatever this agent would plan", async () => {
  const cluster = new WorkflowCluster(FAN_OUT, new LeastConnections());
  const lineage = { transaction: 't' };
  cluster.warm(0, anAction('guest/b'));
  const demand = Object.assign(cluster.view.demands.of('guest/b'), { threads: 1 });
  await cluster.start('run', lineage);
  await cluster.finish(cluster.place(0, anAction('guest/b'), { lineage }), 900);
  expect([demand.runMs.value, cluster.state.leastMs]).toEqual([900, 300]);
  cluster.state.setPlan([[0], [0, 1]]);
  expect([demand.runMs.value, cluster.state.leastMs]).toEqual([450, 300]);
});

test.each([
  ['a lost call frees its stage', {}, 'forced', (plan) => [plan[0], []]],
  ['switching WhiskRank off drops the plan', { fallback: 'off' }, 'ok', () => undefined],
])('%s', async (_, fields, outcome, expected) => {
  const cluster = darlyCluster('profile', () => 0);
  await drive(cluster, 'one');
  const { plan } = cluster.state;
  const lineage = { transaction: 'two' };
  const driver = await cluster.start('run', lineage);
  cluster.complete(cluster.place(0, anAction('guest/b'), { lineage, ...fields }), outcome);
  await cluster.finish(driver);
  expect(cluster.state.plan).toEqual(expected(plan));
});
