import type { Planner } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import { narrowed, type InvokerGroup } from '../view/invoker-registry';
import type { WorkflowState } from './workflow-state';

/** Sends a stage's calls to its replicas in turn. A plan binds only calls that are yet to come. */
export class PlanFollower implements Planner {
  private readonly turns = new WeakMap<WorkflowState, number[]>();

  narrow(group: InvokerGroup, action: Action, _nowMs: number, view: ClusterView): InvokerGroup {
    const role = view.workflows.roleOf(action.name);
    const replicas = role?.state.plan?.[role.stage];
    if (!role || !replicas?.length) return group;
    const turns = this.turns.get(role.state) ?? [];
    const turn = (turns[role.stage] ?? 0) % replicas.length;
    turns[role.stage] = turn + 1;
    this.turns.set(role.state, turns);
    const invoker = group.usableById.get(replicas[turn]!);
    // Many runs at once must not all queue on the invokers of one.
    return invoker?.hasRoomFor(action) ? narrowed(group, [invoker]) : group;
  }
}
