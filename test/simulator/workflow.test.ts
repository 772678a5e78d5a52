import { ruleNamed } from '../../core/registry/policies';
import { simulatedEnvironment } from '../../simulator/simulated-environment';
import { loadScenario } from '../../workloads/load-scenario';
import { scenarioSchema } from '../../workloads/scenario';
import { openWorkloadSource } from '../../workloads/workload-source';

const times = { memoryMb: 256, createMs: 0, initMs: 1, threads: 1, variation: 0 };
const workflow = {
  stages: [{ name: 'a' }, { name: 'b', after: ['a'], maxReplicas: 4, transferMs: 50 }],
  items: { min: 1, max: 1 },
  periodMs: 5000,
  targets: [{ name: 'only', targetMs: 1000, runs: 2 }],
};
const draft = {
  version: 1,
  name: 'two-stages',
  invokers: [{ count: 2, cores: 2, memoryMb: 2048 }],
  functions: [
    { name: 'a', runMs: 100, ...times },
    { name: 'b', runMs: 1200, ...times },
  ],
  platform: { dispatchMs: 0, pluginMs: 0, ackMs: 0, resumeMs: 0 },
  workflow,
};

async function lastRun(scenario, policy) {
  const environment = simulatedEnvironment(scenario, await openWorkloadSource(scenario), 1);
  return (await environment.runEpisode(ruleNamed(policy), { workload: 0, attempt: 0 })).at(-1);
}

test.each([
  ['fixed:a=0:b=0', 1300, 2, 1],
  ['fixed:a=0:b=1', 1350, 2, 2],
  ['fixed:a=0:b=0+0+0+0', 700, 5, 1],
  ['fixed-all', 450, 5, 2],
])('under %s a run takes %i ms', async (policy, fctMs, replicas, invokers) => {
  const run = await lastRun(scenarioSchema.parse(draft), policy);
  expect(run).toMatchObject({ fctMs: expect.closeTo(fctMs), run: { replicas, invokers } });
});

test.each([
  ['fixed:c=0', /the stage "c" is unknown/],
  ['fixed:b=9', /no invoker 9/],
])('%s is refused', async (policy, reason) => {
  await expect(lastRun(scenarioSchema.parse(draft), policy)).rejects.toThrow(reason);
});

test.each([
  [{ targets: [{ name: 'only', targetMs: 399, runs: 1 }] }, /399 ms is impossible.* about 400 ms/],
  [{ stages: [{ name: 'c' }] }, /the stage .*c.* is unknown/],
  [
    {
      stages: [
        { name: 'a', after: ['b'] },
        { name: 'b', after: ['a'] },
      ],
    },
    /cycle/,
  ],
])('a scenario with %j is refused', (change, reason) => {
  expect(() => scenarioSchema.parse({ ...draft, workflow: { ...workflow, ...change } })).toThrow(
    reason,
  );
});

test.each([
  ['framer', 0.5, 0],
  ['framer', 0.75, 0.576],
  ['face-detector', 0.75, 0.472],
])(
  "on the darly scenario's first worker, %s at a load of %d is slowed as in the paper",
  async (name, share, slowdown) => {
    const darly = await loadScenario('darly');
    const spec = { ...darly.functions.find((one) => one.name === name), variation: 0 };
    const scenario = scenarioSchema.parse({
      ...draft,
      invokers: [{ ...darly.invokers[0], loadLevels: { shares: [share], meanMs: 1e6 } }],
      functions: [spec],
      workflow: {
        ...workflow,
        stages: [{ name }],
        periodMs: 60_000,
        targets: [{ name, targetMs: 1e6, runs: 2 }],
      },
    });
    expect((await lastRun(scenario, 'fixed')).fctMs / spec.runMs - 1).toBeCloseTo(slowdown, 2);
  },
);
