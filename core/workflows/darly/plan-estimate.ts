import type { ClusterView } from '../../view/cluster-view';
import { drain, MAX_JOBS_PLAYED, type Job } from '../../view/cpu-sharing';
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
}

interface Replica extends Job {
  readonly stage: number;
  readonly transferMs: number;
  readonly coldMs: number;
}

const FINISH_MS = new Float64Array(MAX_JOBS_PLAYED + 1);

/** Each level of stages is taken to wait for the whole of the one before. */
export function estimatePlan(
  plan: Plan,
  state: WorkflowState,
  view: ClusterView,
  nowMs: number,
): PlanEstimate {
  const estimate = { totalMs: 0, stagesMs: plan.map(() => 0), startMs: 0, fits: true };
  for (const level of state.levels) {
    let levelMs = 0;
    let withStartsMs = 0;
    for (const [invoker, all] of replicasByInvoker(plan, level, state, view)) {
      const replicas = all.slice(0, MAX_JOBS_PLAYED);
      const { host, pace } = invoker.work;
      const outsideThreads = host.outsideThreads + invoker.forecastAt(nowMs).wantedCores;
      const { cores, outsideWeight } = host;
      drain(replicas, undefined, { cores, outsideThreads, outsideWeight }, FINISH_MS);
      let memoryMb = 0;
      replicas.forEach(({ stage, weight, transferMs, coldMs }, index) => {
        const warmMs = transferMs + pace * FINISH_MS[index]!;
        estimate.stagesMs[stage] = Math.max(estimate.stagesMs[stage]!, warmMs);
        levelMs = Math.max(levelMs, warmMs);
        withStartsMs = Math.max(withStartsMs, warmMs + coldMs);
        memoryMb += weight;
      });
      estimate.fits &&= memoryMb <= invoker.memoryMb && all.length === replicas.length;
    }
    estimate.totalMs += levelMs;
    estimate.startMs += withStartsMs - levelMs;
  }
  return estimate;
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
      const wholeMs = (invoker.work.scaleOf(demand).run * demand.runMs.value) / demand.shareOfWork;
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
