import { sum } from '../../../lib/statistics';
import type { ClusterView } from '../../view/cluster-view';
import { MAX_JOBS_PLAYED, type Job } from '../../view/cpu-sharing';
import type { InvokerView } from '../../view/invoker-view';
import type { Plan, WorkflowState } from '../workflow-state';

/** What a run would take under a plan, at the invokers' present load. */
export interface PlanEstimate {
  /** Once its containers are warm. */
  readonly totalMs: number;
  readonly stagesMs: readonly number[];
  /** What the containers that it lacks would add to the first run. */
  readonly startMs: number;
  /** False if an invoker lacks the memory for what would run on it at once. */
  readonly fits: boolean;
  readonly levels: readonly LevelEstimate[];
}

interface LevelEstimate {
  readonly warmMs: number;
  readonly withStartsMs: number;
  readonly fits: boolean;
}

interface Replica extends Job {
  readonly stage: number;
  readonly transferMs: number;
  readonly coldMs: number;
}

/**
 * Each level of stages is taken to wait for the whole of the one before. The levels that the plan
 * shares with `known` are not worked out again.
 */
export function estimatePlan(
  plan: Plan,
  state: WorkflowState,
  view: ClusterView,
  nowMs: number,
  known?: { plan: Plan; estimate: PlanEstimate },
): PlanEstimate {
  const { stages } = state.workflow;
  const stagesMs = known?.estimate.stagesMs.slice() ?? plan.map(() => 0);
  const changed = stages.filter((_, at) => plan[at] !== known?.plan[at]).map(({ name }) => name);
  const isAffected = (stage: number): boolean => {
    const { name, after, transferMs } = stages[stage]!;
    return changed.some((other) => other === name || (transferMs > 0 && after.includes(other)));
  };
  const levels = state.levels.map((level, at) => {
    if (!level.some(isAffected)) return known!.estimate.levels[at]!;
    for (const stage of level) stagesMs[stage] = 0;
    return estimateLevel(replicasByInvoker(plan, level, state, view), stagesMs, nowMs);
  });
  return {
    totalMs: sum(levels.map(({ warmMs }) => warmMs)),
    startMs: sum(levels.map(({ warmMs, withStartsMs }) => withStartsMs - warmMs)),
    fits: levels.every(({ fits }) => fits),
    stagesMs,
    levels,
  };
}

/** It also raises each of its stages' times in `stagesMs`. */
function estimateLevel(
  byInvoker: ReadonlyMap<InvokerView, Replica[]>,
  stagesMs: number[],
  nowMs: number,
): LevelEstimate {
  const level = { warmMs: 0, withStartsMs: 0, fits: true };
  for (const [invoker, all] of byInvoker) {
    const replicas = all.slice(0, MAX_JOBS_PLAYED);
    const { host, pace } = invoker.work;
    const { wantedCores, model } = invoker.forecastAt(nowMs);
    const outsideThreads = host.outsideThreads + wantedCores;
    const { cores, outsideWeight } = host;
    model.playOut(replicas, undefined, { cores, outsideThreads, outsideWeight });
    let memoryMb = 0;
    replicas.forEach(({ stage, weight, transferMs, coldMs }, index) => {
      const warmMs = transferMs + pace * model.finishMs[index]!;
      stagesMs[stage] = Math.max(stagesMs[stage]!, warmMs);
      level.warmMs = Math.max(level.warmMs, warmMs);
      level.withStartsMs = Math.max(level.withStartsMs, warmMs + coldMs);
      memoryMb += weight;
    });
    level.fits &&= memoryMb <= invoker.memoryMb && all.length === replicas.length;
  }
  return level;
}

function replicasByInvoker(
  plan: Plan,
  level: readonly number[],
  { workflow: { stages }, samples }: WorkflowState,
  { invokers, demands }: ClusterView,
): Map<InvokerView, Replica[]> {
  const byInvoker = new Map<InvokerView, Replica[]>();
  for (const stage of level) {
    const { action, after, transferMs } = stages[stage]!;
    const demand = demands.of(action);
    for (const id of plan[stage]!) {
      const invoker = invokers.get(id);
      const replicas = byInvoker.get(invoker) ?? [];
      const isWarm =
        replicas.filter((other) => other.stage === stage).length <
        (demand.containersByInvoker.get(id) ?? 0);
      const isNear =
        transferMs === 0 ||
        after.length === 0 ||
        stages.some(
          ({ name }, at) =>
            after.includes(name) && plan[at]!.some((on) => invokers.get(on).node === invoker.node),
        );
      const wholeMs = invoker.work.scaleOf(demand).run * demand.runMs.value * (demand.width ?? 1);
      replicas.push({
        weight: samples[stage]!.action.memoryMb,
        threads: demand.threads,
        startLeftMs: 0,
        runLeftMs: wholeMs / plan[stage]!.length,
        stage,
        transferMs: isNear ? 0 : transferMs,
        coldMs: isWarm ? 0 : invoker.work.startMsOf(demand),
      });
      byInvoker.set(invoker, replicas);
    }
  }
  return byInvoker;
}
