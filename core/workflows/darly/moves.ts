import { preferred } from '../../scheduling/preferences';
import type { ClusterView } from '../../view/cluster-view';
import type { InvokerView } from '../../view/invoker-view';
import type { MoveKind, Plan, WorkflowState } from '../workflow-state';
import { estimatePlan, type PlanEstimate } from './plan-estimate';

/** Who says where a replica goes; docs/workflows.md describes each. */
export const MAPPERS = ['fullmap', 'custom', 'default', 'profile'] as const;
export type Mapper = (typeof MAPPERS)[number];

/** That of plain `darly`: the best on the training seeds. */
export const DEFAULT_MAPPER: Mapper = 'profile';

/** These two bound a revision's time on a large cluster or workflow. */
const MAX_DESTINATIONS = 6;
const MAX_ESTIMATES = 120;
/** Under `custom`, the network places the stages of this many levels itself. */
const CUSTOM_LEVELS = 2;

export interface Move {
  readonly kind: MoveKind;
  readonly plan: Plan;
  readonly estimate: PlanEstimate;
  readonly stage?: number;
  readonly from?: InvokerView;
  readonly to?: InvokerView;
}

export function loadOf({ work: { host }, callsInFlight }: InvokerView): number {
  return (host.outsideThreads + callsInFlight) / host.cores;
}

/** All that the network may choose from. The first is to stay, and each other changes something. */
export function movesOf(
  state: WorkflowState,
  mapper: Mapper,
  view: ClusterView,
  nowMs: number,
): Move[] {
  const plan = state.plan!;
  const estimate = estimatePlan(plan, state, view, nowMs);
  const moves: Move[] = [{ kind: 'stay', plan, estimate }];
  let estimates = 0;
  const slowestFirst = [...plan.keys()].sort(
    (a, b) => estimate.stagesMs[b]! - estimate.stagesMs[a]!,
  );
  for (const stage of slowestFirst) {
    const replicas = plan[stage]!;
    if (replicas.length === 0 || estimates >= MAX_ESTIMATES) continue;
    const moveTo = (changed: number[], move: Pick<Move, 'kind' | 'from' | 'to'>): Move => {
      const next = plan.with(stage, changed);
      estimates++;
      return {
        ...move,
        stage,
        plan: next,
        estimate: estimatePlan(next, state, view, nowMs, moves[0]),
      };
    };
    const offer = (options: Move[]): void => {
      const fitting = options.filter((move) => move.estimate.fits);
      moves.push(...mapped(fitting, mapper, state, stage));
    };
    const destinations = destinationsOf(state, stage, view);
    if (replicas.length < state.workflow.stages[stage]!.maxReplicas) {
      offer(destinations.map((to) => moveTo([...replicas, to.id], { kind: 'scale-up', to })));
    }
    for (const id of new Set(replicas)) {
      if (estimates >= MAX_ESTIMATES) break;
      const from = view.invokers.get(id);
      if (replicas.length > 1) {
        moves.push(
          moveTo(replicas.toSpliced(replicas.indexOf(id), 1), { kind: 'scale-down', from }),
        );
      }
      const movedTo = (to: InvokerView): Move =>
        moveTo(
          replicas.map((on) => (on === id ? to.id : on)),
          { kind: 'migrate', from, to },
        );
      offer(destinations.filter((to) => to !== from).map(movedTo));
    }
  }
  return moves;
}

/** Of those that the stage's rules allow: half from the plan, and then the least loaded. */
function destinationsOf(state: WorkflowState, stage: number, view: ClusterView): InvokerView[] {
  const { action, controller } = state.samples[stage]!;
  const { usable } = preferred(view.invokers.groupFor(controller, action), action);
  const byLoad = usable.toSorted((a, b) => loadOf(a) - loadOf(b));
  const planned = new Set(state.plan!.flat());
  const inPlan = byLoad.filter(({ id }) => planned.has(id)).slice(0, MAX_DESTINATIONS / 2);
  return [...new Set([...inPlan, ...byLoad])]
    .slice(0, MAX_DESTINATIONS)
    .sort((a, b) => a.id - b.id);
}

/** `options` differ only in their destination. */
function mapped(options: Move[], mapper: Mapper, state: WorkflowState, stage: number): Move[] {
  const isEarly = state.levels.slice(0, CUSTOM_LEVELS).some((level) => level.includes(stage));
  if (mapper === 'fullmap' || (mapper === 'custom' && isEarly)) return options;
  const planned = state.plan!.flat();
  const costOf = {
    custom: ({ to }: Move) => loadOf(to!),
    // As Kubernetes spreads pods: by what is allocated, whatever else runs there.
    default: ({ to }: Move) => planned.filter((id) => id === to!.id).length / to!.work.host.cores,
    profile: ({ estimate }: Move) => estimate.totalMs,
  }[mapper];
  return options.toSorted((a, b) => costOf(a) - costOf(b)).slice(0, 1);
}
