import { z } from 'zod';
import { MAX_DURATION_MS } from '../../lib/units';

export const WORKFLOW_VERSION = 1;
export const MAX_WORKFLOWS = 100;
const MAX_STAGES = 16;
const MAX_REPLICAS = 16;

export const nameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'use up to 40 lower-case letters, digits or "-"');
export const targetMsSchema = z.number().min(1).max(MAX_DURATION_MS);
/** In a file it has any spelling. `workflow apply` resolves it, and stores the full name. */
const actionNameSchema = z.string().min(1).max(1024);

/** A stage's place in the graph. */
export const stageShape = {
  name: nameSchema,
  after: z.array(z.string()).max(MAX_STAGES).default([]),
  /** The widest that its driver can fan it out. */
  maxReplicas: z.int().min(1).max(MAX_REPLICAS).default(1),
  /** What it loses on a node where none of the stages before it ran. */
  transferMs: z.number().min(0).max(MAX_DURATION_MS).default(0),
};

export type StageShape = z.output<z.ZodObject<typeof stageShape>>;

export function stagesSchema<Stage extends z.ZodType<StageShape>>(stage: Stage): z.ZodArray<Stage> {
  return z
    .array(stage)
    .min(1)
    .max(MAX_STAGES)
    .superRefine((stages, context) => {
      const message = problemOf(stages);
      if (message) context.addIssue({ code: 'custom', message });
    });
}

/** What a user declares; see docs/workflows.md. */
export const workflowSchema = z
  .strictObject({
    version: z.literal(WORKFLOW_VERSION, `this release reads version ${WORKFLOW_VERSION}`),
    name: nameSchema,
    targetMs: targetMsSchema,
    /** The action that calls the stages. Without one they are a sequence's. */
    driver: actionNameSchema.optional(),
    stages: stagesSchema(z.strictObject({ ...stageShape, action: actionNameSchema })),
  })
  .superRefine((workflow, context) => {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    const actions = actionsOf(workflow);
    const repeated = actions.find((action, index) => actions.indexOf(action) < index);
    if (repeated) refuse(`${repeated} is named twice, but a stage is known by its action`);
    if (!workflow.driver && workflow.stages.some(({ maxReplicas }) => maxReplicas > 1)) {
      refuse('only a driver can fan a stage out; name it, or leave out maxReplicas');
    }
  });

export type Workflow = z.output<typeof workflowSchema>;

export function actionsOf({ driver, stages }: Pick<Workflow, 'driver' | 'stages'>): string[] {
  return [...stages.map(({ action }) => action), ...(driver ? [driver] : [])];
}

function problemOf(stages: readonly StageShape[]): string | undefined {
  const names = stages.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) return `the name "${repeated}" is used twice`;
  for (const { name, after } of stages) {
    const unknown = after.find((earlier) => !names.includes(earlier));
    if (unknown === undefined) continue;
    return `"${name}" comes after the unknown stage "${unknown}"; the stages are ${names.join(', ')}`;
  }
  const ordered = new Set(levelsOf(stages).flat());
  const stuck = stages.filter((_, index) => !ordered.has(index));
  if (stuck.length === 0) return undefined;
  // Each remaining stage waits for another of them, so following those links must lead round a
  // cycle.
  const path = [stuck[0]!];
  while (path.indexOf(path[0]!, 1) < 0) {
    path.unshift(stuck.find(({ name }) => path[0]!.after.includes(name))!);
  }
  const cycle = path.slice(0, path.indexOf(path[0]!, 1) + 1);
  return `there is a cycle: ${cycle.map(({ name }) => name).join(' -> ')}`;
}

/** The stages' indices, in groups that can run side by side. Those on a cycle are left out. */
export function levelsOf(stages: readonly StageShape[]): number[][] {
  const levels: number[][] = [];
  const done = new Set<string>();
  for (;;) {
    const level = stages.flatMap(({ name, after }, index) =>
      !done.has(name) && after.every((earlier) => done.has(earlier)) ? [index] : [],
    );
    if (level.length === 0) return levels;
    for (const index of level) done.add(stages[index]!.name);
    levels.push(level);
  }
}

/** The longest path, with each stage's whole work split among all its replicas. */
export function leastMsOf<Stage extends StageShape>(
  stages: readonly Stage[],
  workMsOf: (stage: Stage) => number,
): number {
  const endsMs = new Map<string, number>();
  for (const stage of levelsOf(stages).flatMap((level) => level.map((index) => stages[index]!))) {
    const startMs = Math.max(0, ...stage.after.map((name) => endsMs.get(name) ?? 0));
    endsMs.set(stage.name, startMs + workMsOf(stage) / stage.maxReplicas);
  }
  return Math.max(0, ...endsMs.values());
}

/** Undefined if the target is possible. */
export function impossibilityOf(targetMs: number, leastMs: number): string | undefined {
  if (targetMs >= leastMs) return undefined;
  return (
    `a target of ${targetMs} ms is impossible: at full width on idle invokers, ` +
    `the longest path of stages takes about ${Math.ceil(leastMs)} ms`
  );
}
