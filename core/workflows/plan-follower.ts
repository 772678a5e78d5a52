import { EarliestFinish } from '../policies/earliest-finish';
import type { Planner, Policy } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import { narrowed, type InvokerGroup } from '../view/invoker-registry';
import type { WorkflowState } from './workflow-state';
import type { Workflows } from './workflows';

/** Sends a stage's calls to its replicas in turn. A plan binds only calls that are yet to come. */
export class PlanFollower implements Planner {
  protected workflows!: Workflows;
  private readonly turns = new WeakMap<WorkflowState, number[]>();

  /** For a planner that needs no run to have ended first. `group` is that of the stage being called. */
  protected makeFirstPlan?(
    state: WorkflowState,
    group: InvokerGroup,
    view: ClusterView,
    nowMs: number,
  ): void;

  /** Revises the plan between decisions, once a run of that workflow has ended. */
  afterRun?(state: WorkflowState, view: ClusterView, nowMs: number): Promise<void>;

  /** Called when its policy goes into service. */
  attach(workflows: Workflows): void {
    this.workflows = workflows;
  }

  narrow(group: InvokerGroup, action: Action, nowMs: number, view: ClusterView): InvokerGroup {
    const role = this.workflows.roleOf(action.name);
    if (role && !role.state.plan) this.makeFirstPlan?.(role.state, group, view, nowMs);
    const replicas = role?.state.plan?.[role.stage];
    if (!role || !replicas?.length) return group;
    const turns = this.turns.get(role.state) ?? [];
    const turn = (turns[role.stage] ?? 0) % replicas.length;
    turns[role.stage] = turn + 1;
    this.turns.set(role.state, turns);
    const invoker = group.usableById.get(replicas[turn]!);
    // A plan has room for one run. When several run at once, the extra calls may go anywhere.
    return invoker?.hasRoomFor(action) ? narrowed(group, [invoker]) : group;
  }
}

/**
 * A policy for workflows. What its plan leaves open, and every other action, goes by
 * `earliest-finish`.
 */
export function following(planner: PlanFollower): Policy {
  return Object.assign(new EarliestFinish(), { planner });
}
