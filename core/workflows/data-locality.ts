import { estimateWithBacklog } from '../policies/backlog-estimate';
import type { EventOf } from '../protocol/events';
import type { ClusterView } from '../view/cluster-view';
import { narrowed, type InvokerGroup } from '../view/invoker-registry';
import type { InvokerView } from '../view/invoker-view';
import type { Workflows } from './workflows';

/** Bounds the cost on a large cluster. */
const MAX_COMPARED = 32;

/** Keeps a stage on the nodes of those before it, unless it would end sooner after the transfer. */
export function nearItsInput(
  group: InvokerGroup,
  { action, lineage }: EventOf<'arrived'>,
  workflows: Workflows,
  { invokers, demands }: ClusterView,
  nowMs: number,
): InvokerGroup {
  const role = workflows.roleOf(action.name);
  if (!role || group.usable.length === 1) return group;
  const { stages } = role.state.workflow;
  const { transferMs = 0, after = [] } = stages[role.stage] ?? {};
  const run = transferMs > 0 && workflows.runOf(role, lineage);
  if (!run) return group;
  const inputIds = stages.flatMap(({ name }, at) =>
    after.includes(name) ? run.placement[at]! : [],
  );
  const nodes = new Set(inputIds.map((id) => invokers.get(id).node));
  const demand = demands.of(action.name);
  const ownMsOn = (invoker: InvokerView): number =>
    estimateWithBacklog(invoker, { action, demand, nowMs }).ownMs;
  const far = group.usable.filter(({ node }) => !nodes.has(node)).slice(0, MAX_COMPARED);
  const farMs = transferMs + Math.min(...far.map(ownMsOn));
  const near = group.usable.filter((on) => nodes.has(on.node) && ownMsOn(on) <= farMs);
  return near.length > 0 ? narrowed(group, near) : group;
}
