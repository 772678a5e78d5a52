import { InputError } from '../../lib/input-error';
import type { Planner } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import type { InvokerGroup } from '../view/invoker-registry';
import { PlanFollower } from './plan-follower';
import type { StageShape } from './workflow';

export const FIXED_NAMES = ['fixed', 'fixed-all'];

/** Deals the replicas out to the invokers, unless their stage's are given, and never moves them. */
class FixedPlanner extends PlanFollower {
  constructor(
    private readonly widthOf: (stage: StageShape) => number,
    private readonly given: ReadonlyMap<string, number[]>,
  ) {
    super();
  }

  override narrow(
    group: InvokerGroup,
    action: Action,
    nowMs: number,
    view: ClusterView,
  ): InvokerGroup {
    const state = view.workflows.roleOf(action.name)?.state;
    if (state && !state.plan) {
      this.refuseUnknown(view);
      let dealt = 0;
      const deal = (): number => group.usable[dealt++ % group.usable.length]!.id;
      const plan = state.workflow.stages.map(
        (stage) =>
          this.given.get(stage.name)?.slice(0, stage.maxReplicas) ??
          Array.from({ length: this.widthOf(stage) }, deal),
      );
      state.setPlan(plan, nowMs);
    }
    return super.narrow(group, action, nowMs, view);
  }

  private refuseUnknown({ workflows, invokers }: ClusterView): void {
    const stages = [...workflows.states.values()].flatMap(({ workflow }) => workflow.stages);
    for (const [stage, ids] of this.given) {
      if (!stages.some(({ name }) => name === stage)) {
        throw new InputError(`the stage "${stage}" is unknown`);
      }
      const unknown = ids.find((id) => !invokers.all().some((invoker) => invoker.id === id));
      if (unknown !== undefined) throw new InputError(`there is no invoker ${unknown}`);
    }
  }
}

/** `fixed` or `fixed-all`, then any `:STAGE=ID+ID`. Undefined for another kind of policy. */
export function fixedPlannerNamed(name: string): (() => Planner) | undefined {
  const [kind = '', ...pairs] = name.split(':');
  if (!FIXED_NAMES.includes(kind)) return undefined;
  const given = new Map(
    pairs.map((pair) => {
      const [, stage, ids] = /^([a-z][a-z0-9-]*)=(\d+(?:\+\d+)*)$/.exec(pair) ?? [];
      if (!stage) throw new InputError(`${name}: write a stage's invokers as :STAGE=0+1`);
      return [stage, ids!.split('+').map(Number)];
    }),
  );
  return () => new FixedPlanner((stage) => (kind === 'fixed' ? 1 : stage.maxReplicas), given);
}
