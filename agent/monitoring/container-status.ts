import type { ClusterView } from '../../core/view/cluster-view';
import { labelOf, type ContainerHistory } from './container-history';

const VERSION = 1;

/** The latest events of all invokers or, with an id, that invoker's and its containers. */
export function containerStatusOf(
  view: ClusterView,
  history: ContainerHistory,
  invokerId: number | undefined,
  nowMs: number,
): object | undefined {
  const events = history
    .latest()
    .filter(({ invoker }) => invoker === (invokerId ?? invoker))
    .map(({ atMs, ...event }) => ({ ageMs: Math.round(nowMs - atMs), ...event }));
  if (invokerId === undefined) return { v: VERSION, events };
  const invoker = view.invokers.all().find(({ id }) => id === invokerId);
  if (!invoker) return undefined;
  const containers = invoker.containers.map(({ action, activeCalls, idleSinceMs }) => ({
    action: labelOf(action),
    memoryMb: action.memoryMb,
    idleMs: activeCalls > 0 ? null : Math.max(0, Math.round(nowMs - idleSinceMs)),
  }));
  const { reported, memoryMb, poolMb } = invoker;
  const source = { isReported: reported !== undefined, keeper: reported?.keeper ?? null };
  return { v: VERSION, ...source, stemCellMb: memoryMb - poolMb, containers, events };
}
