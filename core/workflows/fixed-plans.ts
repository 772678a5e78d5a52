import { z } from 'zod';
import { InputError } from '../../lib/input-error';
import { defineRule } from '../policies/rule';
import type { ClusterView } from '../view/cluster-view';
import type { InvokerGroup } from '../view/invoker-registry';
import { following, PlanFollower } from './plan-follower';
import type { StageShape } from './workflow';
import type { WorkflowState } from './workflow-state';

const SPELLING = "write a stage's invokers as :STAGE=0+1";

/** For any stage, the ids of its replicas' invokers. */
const settingsSchema = z
  .record(
    z.string(),
    z
      .string()
      .regex(/^\d+(\+\d+)*$/, SPELLING)
      .transform((ids) => ids.split('+').map(Number)),
  )
  .transform((stages) => new Map(Object.entries(stages)));

/**
 * Assigns the replicas to the invokers in turn, unless their stage's are given, and never moves
 * them.
 */
class FixedPlanner extends PlanFollower {
  constructor(
    private readonly widthOf: (stage: StageShape) => number,
    private readonly given: ReadonlyMap<string, number[]>,
  ) {
    super();
  }

  protected override makeFirstPlan(
    state: WorkflowState,
    group: InvokerGroup,
    view: ClusterView,
    nowMs: number,
  ): void {
    this.refuseUnknown(view);
    let assigned = 0;
    const nextInvoker = (): number => group.usable[assigned++ % group.usable.length]!.id;
    const plan = state.workflow.stages.map(
      (stage) =>
        this.given.get(stage.name)?.slice(0, stage.maxReplicas) ??
        Array.from({ length: this.widthOf(stage) }, nextInvoker),
    );
    state.setPlan(plan, nowMs);
  }

  private refuseUnknown({ invokers }: ClusterView): void {
    const stages = [...this.workflows.states.values()].flatMap(({ workflow }) => workflow.stages);
    for (const [stage, ids] of this.given) {
      if (!stages.some(({ name }) => name === stage)) {
        throw new InputError(`the stage "${stage}" is unknown`);
      }
      const unknown = ids.find((id) => !invokers.all().some((invoker) => invoker.id === id));
      if (unknown !== undefined) throw new InputError(`there is no invoker ${unknown}`);
    }
  }
}

export const fixed = defineRule({
  name: 'fixed',
  aim: 'workflows',
  settings: settingsSchema,
  create: (_, given) => following(new FixedPlanner(() => 1, given)),
});

export const fixedAll = defineRule({
  name: 'fixed-all',
  aim: 'workflows',
  settings: settingsSchema,
  create: (_, given) => following(new FixedPlanner((stage) => stage.maxReplicas, given)),
});
