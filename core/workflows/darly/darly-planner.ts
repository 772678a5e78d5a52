import { areUsableScores, rankTop } from '../../../lib/ranking';
import { sum } from '../../../lib/statistics';
import type { Scorer } from '../../policies/network';
import type { ClusterView } from '../../view/cluster-view';
import { PlanFollower } from '../plan-follower';
import type { Plan, RunRecord, WorkflowState } from '../workflow-state';
import { moveFeatures, type Situation } from './move-features';
import { movesOf, type Mapper } from './moves';

/** How many runs the estimate of the error remembers. */
const ERROR_MEMORY = 16;
/**
 * A larger surprise, as a share of the estimate, is put down to a cold start or a change of load.
 */
const MAX_ERROR_SHARE = 0.25;

/** Gives the index of a move, or undefined if it cannot. */
export type Chooser = (situation: Situation) => Promise<number | undefined>;

export function bestMoveBy(scorer: Scorer): Chooser {
  return async (situation) => {
    const { length } = situation.moves;
    const values = await scorer.score(moveFeatures(situation), length).catch(() => []);
    return areUsableScores(values, length) ? rankTop(values, 1)[0] : undefined;
  };
}

/** After each run it scales one stage, migrates one, or does nothing. */
export class DarlyPlanner extends PlanFollower {
  private readonly errors = new WeakMap<WorkflowState, { biasMs: number; spreadMs: number }>();

  constructor(
    private readonly mapper: Mapper,
    private readonly choose: Chooser,
  ) {
    super();
  }

  override async afterRun(state: WorkflowState, view: ClusterView, nowMs: number): Promise<void> {
    const run = state.runs.at(-1)!;
    // Drivers follow a plan's widths even while stock places the calls, so the plan is dropped.
    if (run.wasLeftToStock) return state.setPlan(undefined, nowMs);
    // A run that began under an earlier plan says nothing of this one.
    if (run.startedAtMs < state.plannedAtMs) return;
    if (run.brokenStages.size > 0) {
      const freed = state.plan?.map((ids, stage) => (run.brokenStages.has(stage) ? [] : ids));
      return state.setPlan(freed, nowMs);
    }
    if (run.result === 'failed') return;
    const plan = mended(state, run, view);
    if (plan.every(({ length }) => length === 0)) return;
    state.setPlan(plan, state.plan ? state.plannedAtMs : nowMs);

    const moves = movesOf(state, this.mapper, view, nowMs);
    const { targetMs, stages } = state.workflow;
    const usable = state.samples.map((sample) =>
      sample ? view.invokers.groupFor(sample.controller, sample.action).usable.length : 1,
    );
    const choice = await this.choose({
      ...{ moves, targetMs, nowMs, lastMs: run.endToEndMs, lastTargetMs: run.targetMs },
      ...this.learnError(state, run.endToEndMs, moves[0]!.estimate.totalMs),
      invokers: Math.max(1, ...usable),
      replicas: sum(stages.map(({ maxReplicas }) => maxReplicas)),
    });
    if (choice === undefined) state.planningFailures++;
    const move = moves[choice ?? 0]!;
    state.lastMove = move.kind;
    if (move.kind !== 'stay') state.setPlan(move.plan, nowMs);
  }

  private learnError(
    state: WorkflowState,
    actualMs: number,
    estimatedMs: number,
  ): Pick<Situation, 'biasMs' | 'spreadMs'> {
    const error = this.errors.get(state) ?? { biasMs: 0, spreadMs: 0.1 * estimatedMs };
    const limitMs = MAX_ERROR_SHARE * (estimatedMs + Math.abs(error.biasMs));
    const surpriseMs = Math.max(-limitMs, Math.min(limitMs, actualMs - estimatedMs - error.biasMs));
    error.biasMs += surpriseMs / ERROR_MEMORY;
    error.spreadMs += (Math.abs(surpriseMs) - error.spreadMs) / ERROR_MEMORY;
    this.errors.set(state, error);
    return error;
  }
}

/** A stage without a plan, or with one that it can no longer follow, stays where it last ran. */
function mended({ plan, samples }: WorkflowState, run: RunRecord, view: ClusterView): Plan {
  return samples.map((sample, stage) => {
    if (!sample) return [];
    const { usableById } = view.invokers.groupFor(sample.controller, sample.action);
    const planned = plan?.[stage] ?? [];
    const isSound = planned.length > 0 && planned.every((id) => usableById.has(id));
    return isSound ? planned : run.placement[stage]!.filter((id) => usableById.has(id));
  });
}
