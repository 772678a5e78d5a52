import { impossibilityOf, WORKFLOW_VERSION } from '../../core/workflows/workflow';
import type { Plan, WorkflowState } from '../../core/workflows/workflow-state';

const RUNS_LISTED = 20;

/** The answer of `/workflows/NAME`; see docs/workflows.md. */
export function workflowStatusOf(state: WorkflowState): object {
  const { name, targetMs, stages } = state.workflow;
  const byStage = <Value>(values: readonly Value[]): Record<string, Value> =>
    Object.fromEntries(stages.map((stage, at) => [stage.name, values[at]!]));
  const orNull = (plan: Plan | undefined): object | null => (plan ? byStage(plan) : null);
  return {
    v: WORKFLOW_VERSION,
    name,
    targetMs,
    warning: impossibilityOf(targetMs, state.leastMs) ?? null,
    replicas: byStage(stages.map((_, at) => state.replicasOf(at))),
    plan: orNull(state.plan),
    counts: { ...state.counts, planningFailures: state.planningFailures },
    runs: state.runs
      .slice(-RUNS_LISTED)
      .map(({ id, startedAtMs, endToEndMs, targetMs, result, placement }) => {
        return { id, startedAtMs, endToEndMs, targetMs, result, placement: byStage(placement) };
      }),
  };
}
