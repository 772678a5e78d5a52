import type { Random } from '../lib/random';
import { leastMsOf } from '../core/workflows/workflow';
import { logUniform, oneOf } from './draws';
import { scenarioSchema, type Scenario } from './scenario';
import { runsOf } from './workflow-scenario';

/** Short, so that training meets many clusters and many changes of target. */
const RUNS = 100;
/**
 * The shapes of workflow to draw from. Each lists, for each stage, the stages that come before it.
 */
const SHAPES = [
  [[], [0], [1]],
  [[], [0], [1], [2]],
  [[], [0], [0], [1, 2]],
  [[], [0], [1], [1], [2, 3]],
];

/** The same scenario with as many runs as a drawn one. */
export function shortened(scenario: Scenario): Scenario {
  const workflow = scenario.workflow!;
  const targets = workflow.targets.map((target) => {
    return { ...target, runs: Math.ceil((RUNS * target.runs) / runsOf(workflow)) };
  });
  return { ...scenario, workflow: { ...workflow, targets } };
}

/** Draws a random workflow with its invokers, outside load and two targets. */
export function drawWorkflow(random: Random): Scenario {
  const shape = oneOf(random, SHAPES);
  const threads = oneOf(random, [1, 1, 2, 3]);
  const maxReplicas = oneOf(random, [1, 2, 4, 4]);
  const functions = shape.map((_, at) => {
    const times = {
      runMs: logUniform(random, 300, 4000),
      createMs: 300,
      initMs: logUniform(random, 50, 500),
    };
    return { name: `s${at}`, memoryMb: 256, threads, variation: 0.05, ...times };
  });
  const stages = shape.map((after, at) => ({
    name: `s${at}`,
    after: after.map((earlier) => `s${earlier}`),
    maxReplicas: at === 0 || at === shape.length - 1 ? 1 : maxReplicas,
    transferMs: oneOf(random, [0, 0, 200]),
    runMs: functions[at]!.runMs,
  }));
  const leastMs = leastMsOf(stages, ({ runMs }) => runMs);
  const narrowMs = leastMsOf(stages, (stage) => stage.runMs * stage.maxReplicas);
  const periodMs = 3 * narrowMs;
  const loadLevels = {
    shares: oneOf(random, [
      [0, 0.25, 0.5, 0.75],
      [0, 0, 0.1, 0.1, 3],
    ]),
    meanMs: periodMs * logUniform(random, 15, 50),
  };
  const invokers = Array.from({ length: 2 + random.index(4) }, (_, id) => {
    const speed = id === 0 ? 1 : logUniform(random, 0.75, 1.1);
    return {
      count: 1,
      cores: threads * oneOf(random, [1, 1, 2, 4]),
      memoryMb: 2048,
      speed,
      loadLevels,
    };
  });
  const targets = ['first', 'second'].map((name) => {
    return { name, runs: RUNS / 2, targetMs: logUniform(random, 1.3 * leastMs, 2.2 * narrowMs) };
  });
  const workflow = {
    stages: stages.map(({ name, after, maxReplicas, transferMs }) => ({
      name,
      after,
      maxReplicas,
      transferMs,
    })),
    items: { min: oneOf(random, [70, 100]), max: 100 },
    ...{ periodMs, targets },
  };
  const platform = { startingProfiles: random.uniform() < 0.5 };
  return scenarioSchema.parse({
    version: 1,
    name: 'randomised',
    invokers,
    functions,
    workflow,
    platform,
  });
}
