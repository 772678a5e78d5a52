import { z } from 'zod';
import {
  impossibilityOf,
  leastMsOf,
  nameSchema,
  stageShape,
  stagesSchema,
  targetMsSchema,
} from '../core/workflows/workflow';
import { Random } from '../lib/random';
import { sum } from '../lib/statistics';
import { withWarmUp } from './warm-up';
import type { Arrival, FunctionSpec, WorkloadSource } from './workload';

const MAX_RUNS = 10_000;

/** A scenario's `workflow`. Each stage is the function of its name, whose `runMs` is for `items.max`. */
export const simulatedWorkflowSchema = z.strictObject({
  stages: stagesSchema(
    z.strictObject({
      ...stageShape,
      /** The share of its work that does not shrink with fewer items. */
      fixedShare: z.number().min(0).max(1).default(0),
    }),
  ),
  items: z
    .strictObject({ min: z.int().min(1), max: z.int().min(1) })
    .refine(({ min, max }) => min <= max, 'min must not exceed max'),
  periodMs: z.number().min(1).max(3_600_000),
  /** One after another. */
  targets: z
    .array(
      z.strictObject({
        name: nameSchema,
        targetMs: targetMsSchema,
        runs: z.int().min(1).max(MAX_RUNS),
      }),
    )
    .min(1)
    .max(20),
});

export type SimulatedWorkflow = z.output<typeof simulatedWorkflowSchema>;

export function runsOf({ targets }: SimulatedWorkflow): number {
  return sum(targets.map(({ runs }) => runs));
}

/** `itemShare` is the run's number of items as a share of `items.max`. */
export function workShareOf({ fixedShare }: { fixedShare: number }, itemShare: number): number {
  return fixedShare + (1 - fixedShare) * itemShare;
}

/**
 * Checks the workflow against the rest of the scenario, which its own schema cannot do. `speed` is
 * that of the fastest invoker.
 */
export function workflowProblem(
  { stages, items, targets }: SimulatedWorkflow,
  functions: readonly FunctionSpec[],
  speed: number,
): string | undefined {
  const byName = new Map(functions.map((spec) => [spec.name, spec]));
  const unknown = stages.find(({ name }) => !byName.has(name));
  if (unknown) return `the stage "${unknown.name}" is unknown: no function has that name`;
  const leastMs = leastMsOf(stages, (stage) => {
    const { runMs, hardware = {} } = byName.get(stage.name)!;
    const fastestMs = Math.min(runMs, ...Object.values(hardware).map((on) => on.runMs));
    return (fastestMs * workShareOf(stage, items.min / items.max)) / speed;
  });
  return impossibilityOf(Math.min(...targets.map(({ targetMs }) => targetMs)), leastMs);
}

/**
 * Each arrival is one run of the workflow. Its `runFactor` is the run's number of items as a share
 * of `items.max`.
 */
export function workflowSource(
  workflow: SimulatedWorkflow,
  functions: readonly FunctionSpec[],
  warmUpMs = 0,
): WorkloadSource {
  const { items, periodMs } = workflow;
  return {
    description: `synthetic, one run of the workflow every ${periodMs / 1000} s`,
    synthetic: true,
    draw(seed, episode) {
      const random = new Random(seed, 'arrivals', episode);
      const drawRun = (run: number): Arrival => {
        const runFactor = (items.min + random.index(items.max - items.min + 1)) / items.max;
        return { atMs: run * periodMs, functionIndex: 0, runFactor };
      };
      const arrivals = Array.from({ length: runsOf(workflow) }, (_, run) => drawRun(run));
      const timing = { warmUpMs, passMs: periodMs };
      return withWarmUp({ functions, arrivals }, timing, () => [drawRun(0)]);
    },
  };
}
