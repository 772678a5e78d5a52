import type { Keeping } from '../containers/keeping';
import { Deadlines } from '../deadlines/deadlines';
import type { Policy } from '../policies/policy';
import type { DeciderOptions } from '../scheduling/decider';
import { Draining } from '../scheduling/draining';
import { Scheduler } from '../scheduling/scheduler';
import type { ClusterView } from '../view/cluster-view';
import { WorkflowExtension } from '../workflows/workflow-extension';
import type { Workflows } from '../workflows/workflows';

/** The scheduler with every extension, as the agent and the simulator both run it. */
export function createScheduler(
  view: ClusterView,
  policy: Policy,
  { keeping, ...options }: DeciderOptions & { readonly keeping?: Keeping } = {},
): { scheduler: Scheduler; workflows: Workflows } {
  const ofWorkflows = new WorkflowExtension(view);
  const extensions = [
    new Deadlines(view.demands),
    new Draining(view),
    ofWorkflows,
    ...(keeping ? [keeping] : []),
  ];
  return {
    scheduler: new Scheduler(view, extensions, policy, options),
    workflows: ofWorkflows.workflows,
  };
}
