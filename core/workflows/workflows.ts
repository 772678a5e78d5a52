import type { Lineage } from '../protocol/controller-messages';
import { ROLLOUT_FALLBACKS } from '../protocol/rollout';
import type { FunctionDemands } from '../view/function-demands';
import type { TrackedCall } from '../view/tracked-call';
import type { ViewObserver } from '../view/view-observer';
import { actionsOf, type Workflow } from './workflow';
import { WorkflowState } from './workflow-state';

const MAX_OPEN_RUNS = 10_000;
/** A run that has been quiet for this long has broken off: between calls, or with one in flight. */
const PATIENCE_MS = { idle: 60_000, busy: 3_600_000 };

export interface Role {
  readonly state: WorkflowState;
  /** Past the last stage's index for the driver. */
  readonly stage: number;
}

export interface OpenRun {
  readonly id: string;
  readonly state: WorkflowState;
  readonly startedAtMs: number;
  readonly targetMs: number;
  readonly placement: number[][];
  readonly lineageIds: string[];
  /** Placed, and not yet settled. */
  openCalls: number;
  lastNewsMs: number;
  hasFailedCall: boolean;
  wasLeftToStock: boolean;
  /** One of its calls was wrongly dated, so its own time is not known either. */
  isMistimed: boolean;
  readonly brokenStages: Set<number>;
}

/** The declared workflows, and their runs, which it follows by the ids that calls share. */
export class Workflows implements ViewObserver {
  readonly states = new Map<string, WorkflowState>();
  untrackedRuns = 0;
  private readonly roles = new Map<string, Role>();
  private readonly open = new Set<OpenRun>();
  private readonly byLineageId = new Map<string, OpenRun>();
  private readonly runsOfCalls = new WeakMap<Readonly<TrackedCall>, OpenRun>();
  private readonly ended = new Set<WorkflowState>();

  constructor(private readonly demands: FunctionDemands) {}

  /**
   * Replaces all declarations. A workflow whose target alone has changed keeps its plan and its
   * record.
   */
  declare(workflows: readonly Workflow[]): void {
    const shapeOf = ({ driver, stages }: Workflow): string => JSON.stringify([driver, stages]);
    for (const [name, state] of this.states) {
      const old = state.workflow;
      if (workflows.some((one) => one.name === name && shapeOf(one) === shapeOf(old))) continue;
      this.ended.delete(state);
      this.states.delete(name);
    }
    this.roles.clear();
    for (const workflow of workflows) {
      const state = this.states.get(workflow.name) ?? new WorkflowState(workflow, this.demands);
      state.workflow = workflow;
      this.states.set(workflow.name, state);
      actionsOf(workflow).forEach((action, stage) => this.roles.set(action, { state, stage }));
    }
  }

  roleOf(actionName: string): Role | undefined {
    return this.roles.size === 0 ? undefined : this.roles.get(actionName);
  }

  runOf({ state }: Role, lineage: Lineage | undefined): OpenRun | undefined {
    for (const id of [lineage?.cause, lineage?.transaction, lineage?.parent]) {
      const run = id && this.byLineageId.get(`${state.workflow.name} ${id}`);
      if (run) return run;
    }
  }

  onPlaced(call: Readonly<TrackedCall>, { lineage }: { lineage?: Lineage }): void {
    const role = this.roleOf(call.action.name);
    if (!role || !lineage) return;
    const { state, stage } = role;
    const { driver, stages } = state.workflow;
    const isDriver = stage === stages.length;
    // A first step whose call has no cause was invoked by itself, and not as part of a sequence.
    const isEntry = driver ? isDriver : stages[stage]!.after.length === 0 && lineage.cause;
    const known = isDriver ? undefined : this.runOf(role, lineage);
    const run = known ?? (isEntry ? this.begin(state, call, lineage) : undefined);
    if (!run) return;
    this.runsOfCalls.set(call, run);
    run.openCalls++;
    run.lastNewsMs = call.placedAtMs;
    run.wasLeftToStock ||= ROLLOUT_FALLBACKS.includes(call.fallback!);
    if (isDriver) return;
    state.samples[stage] = { action: call.action, controller: call.controller };
    // A driver may call a stage any number of times, so the record of it is capped.
    if (run.placement[stage]!.length < stages[stage]!.maxReplicas) {
      run.placement[stage]!.push(call.invokerId);
    }
  }

  /**
   * A call's time depends on how many shared its stage's work. The run shows that, whoever planned
   * it.
   */
  onLearning(call: Readonly<TrackedCall>): void {
    const { action } = call;
    const run = this.runsOfCalls.get(call);
    const stage = run?.state.workflow.stages.findIndex((one) => one.action === action.name) ?? -1;
    if (stage >= 0) this.demands.of(action.name).setWidth(run!.placement[stage]!.length);
  }

  /**
   * A run ends here and not at the ack, because only the timing record says whether an action
   * failed.
   */
  onSettled(call: Readonly<TrackedCall>): void {
    const run = this.runsOfCalls.get(call);
    if (!run || !this.open.has(run)) return;
    const { driver, stages } = run.state.workflow;
    const isFailure = call.acknowledgement !== 'ok' || (call.timing?.statusCode ?? 0) > 0;
    const isDriver = call.action.name === driver;
    if (!isDriver && (call.acknowledgement !== 'ok' || (call.timing?.statusCode ?? 0) > 1)) {
      run.brokenStages.add(stages.findIndex(({ action }) => action === call.action.name));
    }
    run.openCalls--;
    run.isMistimed ||= call.isMistimed;
    run.lastNewsMs = Math.max(run.lastNewsMs, call.completedAtMs!);
    // A failed stage does not fail a run that has a driver, which may retry it or do without it.
    if (isFailure && (isDriver || !driver)) run.hasFailedCall = true;
    const isOver = driver
      ? isDriver
      : isFailure || (run.openCalls === 0 && stages.every((_, at) => run.placement[at]!.length));
    if (isOver) this.end(run);
  }

  onTimer(nowMs: number): void {
    for (const run of this.open) {
      if (nowMs - run.lastNewsMs < PATIENCE_MS[run.openCalls > 0 ? 'busy' : 'idle']) continue;
      run.hasFailedCall = true;
      this.end(run);
    }
  }

  /** Gives a workflow of which a run has ended since it was last given. */
  takeEnded(): WorkflowState | undefined {
    if (this.ended.size === 0) return undefined;
    const [state] = this.ended;
    this.ended.delete(state!);
    return state;
  }

  private begin(
    state: WorkflowState,
    call: Readonly<TrackedCall>,
    lineage: Lineage,
  ): OpenRun | undefined {
    if (this.open.size >= MAX_OPEN_RUNS) return void this.untrackedRuns++;
    const { name, targetMs, stages } = state.workflow;
    // The parent's id is left out, because a client may give many runs one request id.
    const lineageIds = [lineage.cause, lineage.transaction].flatMap((id) =>
      id ? `${name} ${id}` : [],
    );
    const run: OpenRun = {
      ...{ id: call.callId, state, targetMs, lineageIds, openCalls: 0, hasFailedCall: false },
      startedAtMs: call.placedAtMs - call.waitedMs,
      lastNewsMs: call.placedAtMs,
      placement: stages.map(() => []),
      wasLeftToStock: false,
      isMistimed: false,
      brokenStages: new Set(),
    };
    this.open.add(run);
    for (const id of lineageIds) this.byLineageId.set(id, run);
    return run;
  }

  private end(run: OpenRun): void {
    const { id, state, startedAtMs, targetMs, placement, brokenStages, wasLeftToStock } = run;
    this.open.delete(run);
    for (const key of run.lineageIds) {
      if (this.byLineageId.get(key) === run) this.byLineageId.delete(key);
    }
    if (run.isMistimed) return void this.untrackedRuns++;
    const endToEndMs = run.lastNewsMs - startedAtMs;
    const result = run.hasFailedCall ? 'failed' : endToEndMs <= targetMs ? 'met' : 'missed';
    state.record({
      id,
      startedAtMs,
      endToEndMs,
      targetMs,
      placement,
      result,
      brokenStages,
      wasLeftToStock,
    });
    if (this.states.get(state.workflow.name) === state) this.ended.add(state);
  }
}
