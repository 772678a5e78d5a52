import type { Policy } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { EventOf } from '../protocol/events';
import type { Extension } from '../scheduling/extension';
import type { ClusterView } from '../view/cluster-view';
import type { InvokerGroup } from '../view/invoker-registry';
import { nearItsInput } from './data-locality';
import { PlanFollower } from './plan-follower';
import { Workflows } from './workflows';

/**
 * Plugs workflows into the scheduler: it follows their runs, and has the policy's planner revise
 * them.
 */
export class WorkflowExtension implements Extension {
  readonly workflows: Workflows;
  private planner: PlanFollower | undefined = undefined;

  constructor(private readonly view: ClusterView) {
    this.workflows = new Workflows(view.demands);
    view.addObserver(this.workflows);
  }

  /** A plan is its policy's own, so a new policy starts without one. */
  onPolicy({ planner }: Policy): void {
    for (const state of this.workflows.states.values()) state.setPlan(undefined);
    this.planner = planner instanceof PlanFollower ? planner : undefined;
    this.planner?.attach(this.workflows);
  }

  narrow(group: InvokerGroup, arrival: EventOf<'arrived'>, nowMs: number): InvokerGroup {
    return nearItsInput(group, arrival, this.workflows, this.view, nowMs);
  }

  decidesEachCall({ name }: Action): boolean {
    return this.workflows.roleOf(name) !== undefined;
  }

  betweenDecisions(nowMs: number): Promise<void> | undefined {
    if (!this.planner?.afterRun) return undefined;
    const ended = this.workflows.takeEnded();
    return ended && this.planner.afterRun(ended, this.view, nowMs);
  }
}
