import type { Action } from '../protocol/controller-messages';
import type { FunctionDemands } from '../view/function-demands';
import { leastMsOf, levelsOf, type Workflow } from './workflow';

const RUNS_KEPT = 100;

/**
 * For each stage, the invoker of each replica. A stage with none is placed freely, at full width.
 */
export type Plan = readonly (readonly number[])[];
export type MoveKind = 'stay' | 'scale-up' | 'scale-down' | 'migrate';
/** `failed` also covers a run that broke off. */
export type RunResult = 'met' | 'missed' | 'failed';

export interface RunRecord {
  /** The activation id of its first call. */
  readonly id: string;
  readonly startedAtMs: number;
  readonly endToEndMs: number;
  readonly targetMs: number;
  /** Where its calls really ran. */
  readonly placement: Plan;
  readonly result: RunResult;
  /** The stages with a call that timed out, crashed or was lost. */
  readonly brokenStages: ReadonlySet<number>;
  /** Whether the roll-out gave any of its calls to OpenWhisk. */
  readonly wasLeftToStock: boolean;
}

/** One declared workflow: its plan, and how its runs have gone. */
export class WorkflowState {
  readonly levels: readonly (readonly number[])[];
  /** The latest call of each stage, which says what that stage needs and may use. */
  readonly samples: ({ action: Action; controller: string } | undefined)[];
  readonly counts: Record<RunResult, number> = { met: 0, missed: 0, failed: 0 };
  /** The newest last. */
  readonly runs: RunRecord[] = [];
  plan: Plan | undefined = undefined;
  plannedAtMs = -Infinity;
  lastMove: MoveKind = 'stay';
  /** Revisions at which the network failed, and the plan was kept. */
  planningFailures = 0;

  /** A later declaration with the same stages takes the place of `workflow`. */
  constructor(
    public workflow: Workflow,
    private readonly demands: FunctionDemands,
  ) {
    this.levels = levelsOf(workflow.stages);
    this.samples = workflow.stages.map(() => undefined);
    this.setPlan(undefined);
  }

  /** The width that its driver is told. */
  replicasOf(stage: number): number {
    return this.plan?.[stage]?.length || this.workflow.stages[stage]!.maxReplicas;
  }

  setPlan(plan: Plan | undefined, nowMs = -Infinity): void {
    this.plan = plan;
    this.plannedAtMs = nowMs;
    this.workflow.stages.forEach(({ action }, stage) => {
      const demand = this.demands.of(action);
      if (demand.width) demand.setWidth(this.replicasOf(stage));
    });
  }

  /** By what has been learned of its stages so far. */
  get leastMs(): number {
    return leastMsOf(this.workflow.stages, ({ action }) => {
      const { runMs, width = 1 } = this.demands.of(action);
      return runMs.count > 0 ? width * runMs.value : 0;
    });
  }

  record(run: RunRecord): void {
    this.counts[run.result]++;
    if (this.runs.push(run) > RUNS_KEPT) this.runs.shift();
  }
}

export function resourcesOf(plan: Plan): { replicas: number; invokers: number } {
  const all = plan.flat();
  return { replicas: all.length, invokers: new Set(all).size };
}
