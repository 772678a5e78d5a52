import fc from 'fast-check';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { TIMER } from '../../../core/protocol/events';
import { POLICY_NAMES } from '../../../core/registry/policies';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster } from '../../support/cluster';
import { aWorkflow, stage } from '../workflows/fixtures';

const POLICIES = [
  ...POLICY_NAMES,
  'whiskrank-deadline',
  ...['darly', 'darly-fullmap', 'fixed-all', 'fixed:a=0:b=1'],
  ...['herofake', 'knative'].flatMap((autoscaler) =>
    ['herofake', 'knative', 'random', 'bin-packing'].map(
      (scheduler) => `${autoscaler}+${scheduler}:concurrency=0.5`,
    ),
  ),
];

const tags = fc.subarray(['gpu', 'eu', 'ssd']);
const listing = (count) =>
  fc.array(
    fc.record({
      tags,
      status: fc.constantFrom('up', 'up', 'up', 'down'),
      memoryMb: fc.constantFrom(256, 512),
      managed: fc.boolean(),
    }),
    { minLength: count, maxLength: count },
  );
const call = fc.record({
  name: fc.constantFrom('guest/a', 'guest/b'),
  // A preference, a plan, closeness, a shortlist or a hold must never win over the rule.
  wishes: fc.record({ requires: tags, prefers: tags, deadlineMs: fc.constantFrom(10, 9000) }),
});
// With 40 invokers the networks score a shortlist.
const history = fc
  .constantFrom(3, 40)
  .chain((count) =>
    fc.tuple(
      listing(count),
      fc.array(
        fc.oneof(
          { weight: 10, arbitrary: call },
          { weight: 4, arbitrary: fc.constantFrom('complete', 'wait') },
          { weight: 1, arbitrary: listing(count) },
        ),
        { minLength: 30, maxLength: 60 },
      ),
    ),
  );

test.each(POLICIES)('%s never ranks an invoker that lacks a required tag', async (name) => {
  const definition = await resolvePolicy(name);
  let ruledRankings = 0;
  const property = fc.asyncProperty(history, async ([first, steps]) => {
    const listed = (list) => list.map((invoker, id) => ({ id, blackbox: false, ...invoker }));
    let invokers = listed(first);
    const cluster = new ScriptedCluster(invokers, definition.create(new Random(1)), {
      lacksTimings: true,
    });
    const running = [];
    const stages = [stage('a'), stage('b', ['a'], { transferMs: 9000 })];
    cluster.workflows.declare([aWorkflow(stages)]);
    const lineage = { cause: 'run', transaction: 'run' };

    const check = (commands) => {
      for (const { type, arrival, ranked, reason } of commands) {
        if (type === 'wake') continue;
        const { callId, action } = arrival;
        const { requires } = action.wishes;
        const permitted = invokers
          .filter(({ status, managed }) => status === 'up' && (managed || requires.length > 0))
          .filter(({ tags }) => requires.every((tag) => tags.includes(tag)))
          .map(({ id }) => id);
        if (type === 'decline') {
          expect({ reason, permitted }).toEqual({ reason: 'no-usable-invoker', permitted: [] });
          continue;
        }
        expect(permitted).toEqual(expect.arrayContaining(ranked));
        if (requires.length > 0) ruledRankings++;
        if (type === 'place') running.push(cluster.place(ranked[0], action, { callId, lineage }));
      }
    };

    for (const [index, step] of steps.entries()) {
      if (Array.isArray(step)) cluster.send('invokers', { invokers: (invokers = listed(step)) });
      else if (step === 'wait')
        check(await cluster.scheduler.handle(TIMER, (cluster.nowMs += 2000)));
      else if (step === 'complete') {
        if (running[0])
          check(await cluster.send('completed', { ...running.shift(), outcome: 'ok' }));
      } else {
        // An action's rule changes only with an update.
        const revision = step.wishes.requires.join();
        const action = anAction(step.name, { revision, wishes: step.wishes });
        const times = { answerWithinMs: 50, holdWithinMs: 5000 };
        check(await cluster.send('arrived', { callId: `${index}`, action, lineage, ...times }));
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 12 });
  expect(ruledRankings).toBeGreaterThan(100);
});
